package dev.sluice.internal.engine.pipeline;

import dev.sluice.internal.engine.Outcome;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * A rate limit as one entry point uses it.
 *
 * @param name its name for operators
 * @param label its name for clients, escaped
 * @param maxWait how long a call may wait, in microseconds
 * @param shadow whether it only counts, and never refuses
 */
public record Limit<C>(
        String name,
        String label,
        Tiers tiers,
        LimitCounters counters,
        Terms<C> terms,
        OnMissingKey onMissingKey,
        long maxWait,
        @Nullable String fallback,
        boolean shadow) {

    /** What becomes of a call that has no key. */
    public enum OnMissingKey {
        SHARED,
        DENY,
        SKIP
    }

    /**
     * What a limit reads from each call.
     *
     * @param key gives null if the call has none
     * @param cost gives a negative number if the call has no valid one
     * @param tier completes with null if the call has none
     * @param refundIf null if every charge is final; it never throws
     */
    public record Terms<C>(
            Predicate<C> condition,
            Function<C, @Nullable String> key,
            ToLongFunction<C> cost,
            Function<C, CompletableFuture<@Nullable String>> tier,
            @Nullable BiPredicate<C, Outcome> refundIf) {

        public static final long INVALID_COST = -1;
        public static final CompletableFuture<@Nullable String> NO_TIER = CompletableFuture.completedFuture(null);
    }

    /** The same limit, with another condition and rule for refunds. */
    public Limit<C> with(Predicate<C> condition, @Nullable BiPredicate<C, Outcome> refundIf) {
        Terms<C> other = new Terms<>(condition, terms.key, terms.cost, terms.tier, refundIf);
        return new Limit<>(name, label, tiers, counters, other, onMissingKey, maxWait, fallback, shadow);
    }

    /** The same for every use of its name. */
    public String id() {
        return tiers.plain().name();
    }
}
