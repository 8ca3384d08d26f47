package dev.sluice.internal.engine.pipeline;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.internal.engine.Hold;
import dev.sluice.internal.engine.Outcome;
import dev.sluice.internal.store.Balance;
import dev.sluice.internal.store.Charge;
import dev.sluice.internal.store.StoreRequest;
import dev.sluice.internal.store.Verdict;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * What one limit has given an admitted call: its permits, which may yet be refunded or corrected, and its slots.
 *
 * <p>The permits are decided once, by whichever thread sets {@code decided}. An actual cost needs both the outcome and
 * the end of the call, which come in either order, so the second of them evaluates it.
 */
final class GrantedCharge<C> implements Hold {

    private final Pipeline pipeline;
    private final LimitCheck<C> check;
    private final Terms<C> terms;
    private final C call;
    private final Charge charge;
    private final Balance balance;
    private final AtomicBoolean decided = new AtomicBoolean();
    private final AtomicBoolean settledOrReleased = new AtomicBoolean();
    private volatile Outcome outcome = Outcome.CANCELLED;

    GrantedCharge(Pipeline pipeline, LimitCheck<C> check, Balance balance) {
        this.pipeline = pipeline;
        this.check = check;
        this.terms = check.limit.terms();
        this.call = terms.retain().apply(check.call);
        this.charge = check.charge();
        this.balance = balance;
    }

    /** Makes the charge final now if nothing can change it, and has the permit hold whatever lasts longer. */
    void handTo(Permit permit) {
        if (!terms.settlesLater()) {
            finalizeCost(charge.cost(), true);
        }
        if (charge.needsSlotOrMark() || (terms.settlesLater() && (charge.cost() > 0 || terms.actualCost() != null))) {
            permit.hold(this);
        }
    }

    /** Gives everything back, as the call will not run. */
    void cancel() {
        finalizeCost(0, false);
        balance.held().releaseSlot();
    }

    void refundEarly() {
        if (terms.refunds() == Terms.Refunds.EARLY && !decided.get() && isRefunded(Outcome.CANCELLED)) {
            finalizeCost(0, false);
        }
    }

    @Override
    public void settle(@Nullable Outcome ended, Outcome.Kind kind, @Nullable Throwable cause, long nanos) {
        outcome = requireNonNullElse(ended, Outcome.CANCELLED);
        if (ended != null && !decided.get() && isRefunded(ended)) {
            finalizeCost(0, false);
        } else if (terms.actualCost() == null) {
            finalizeCost(charge.cost(), ended == null || !ended.refused());
        }
        correctIfEnded();
    }

    @Override
    public void release() {
        balance.held().releaseSlot();
        correctIfEnded();
    }

    private boolean isRefunded(Outcome ended) {
        return terms.refundIf() != null && terms.refundIf().test(call, ended);
    }

    @SuppressWarnings("ReferenceEquality")
    private void correctIfEnded() {
        Terms.ActualCost<C> actualCost = terms.actualCost();
        if (actualCost != null && settledOrReleased.getAndSet(true) && !decided.get()) {
            finalizeCost(actualCost.of(call, outcome, check.cost), outcome == Outcome.CANCELLED || !outcome.refused());
        }
    }

    /**
     * Leaves this many permits charged. It does not wait for the store, which applies a charge before any later call.
     *
     * @param strikes whether the permits count towards a block, which those of a call that Sluice refused do not
     */
    private void finalizeCost(long permits, boolean strikes) {
        if (decided.getAndSet(true)) {
            return;
        }
        Charge kept = charge.withCost(permits);
        long more = kept.cost() - charge.cost();
        CompletableFuture<Balance> after = more == 0
                ? CompletableFuture.completedFuture(balance)
                : pipeline.store()
                        .submit(
                                more > 0
                                        ? StoreRequest.adjust(charge.withCost(more))
                                        : StoreRequest.refund(charge.withCost(-more), balance.receipt()))
                        .thenApply(Verdict::first);
        if (strikes && !check.tierIsLate() && permits > 0) {
            pipeline.confirm(kept);
        }
        balance.held().releaseMark();
        pipeline.thresholds().check(check.limit, check.key, kept, after);
    }
}
