package dev.sluice.internal.engine.pipeline;

import dev.sluice.internal.engine.Outcome;
import java.time.LocalDate;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The functions that a limit evaluates on each call.
 *
 * @param key returns null if the call has no key
 * @param cost returns a negative number if the call has no valid cost
 * @param tier completes with null if the call has no tier
 * @param cycleStart completes with null if the call has no billing date
 * @param refundIf never throws; null if no call is refunded
 * @param refunds when the limit's own {@code refundIf} can be tested
 * @param actualCost null if every call costs what it reserved
 * @param retain gives the call in a form that {@code refundIf} and {@code actualCost} can still read when it has ended
 */
public record Terms<C>(
        Predicate<C> condition,
        Function<C, @Nullable String> key,
        ToLongFunction<C> cost,
        Function<C, CompletableFuture<@Nullable String>> tier,
        Function<C, CompletableFuture<@Nullable LocalDate>> cycleStart,
        @Nullable BiPredicate<C, Outcome> refundIf,
        Refunds refunds,
        @Nullable ActualCost<C> actualCost,
        UnaryOperator<C> retain) {

    public static final long INVALID_COST = -1;
    public static final CompletableFuture<@Nullable String> NO_TIER = CompletableFuture.completedFuture(null);
    public static final CompletableFuture<@Nullable LocalDate> NO_DATE = CompletableFuture.completedFuture(null);

    public enum Refunds {
        /** The limit has no {@code refundIf}. */
        NEVER,
        /** It ignores how the call ends. */
        EARLY,
        AT_END
    }

    public interface ActualCost<C> {

        /** The permits that the call is charged in the end. Never throws. */
        long of(C call, Outcome outcome, long reserved);
    }

    /** Whether a charge can change after the call. */
    boolean settlesLater() {
        return refundIf != null || actualCost != null;
    }

    /** Whether the limit's own {@code refundIf} or {@code actualCost} can change it, and not just a later refusal. */
    boolean reserves() {
        return refunds != Refunds.NEVER || actualCost != null;
    }

    public Terms<C> withRefundIf(BiPredicate<C, Outcome> other) {
        return new Terms<>(condition, key, cost, tier, cycleStart, other, refunds, actualCost, retain);
    }

    /** The same terms, each evaluated on a changed view of the call. */
    public Terms<C> seeing(UnaryOperator<C> view) {
        BiPredicate<C, Outcome> refund = refundIf;
        ActualCost<C> actual = actualCost;
        return new Terms<>(
                call -> condition.test(view.apply(call)),
                call -> key.apply(view.apply(call)),
                call -> cost.applyAsLong(view.apply(call)),
                call -> tier.apply(view.apply(call)),
                call -> cycleStart.apply(view.apply(call)),
                refund == null ? null : (call, outcome) -> refund.test(view.apply(call), outcome),
                refunds,
                actual == null ? null : (call, outcome, reserved) -> actual.of(view.apply(call), outcome, reserved),
                retain);
    }
}
