package dev.sluice.internal.engine.waiting;

import static java.util.Objects.requireNonNull;

import dev.sluice.internal.store.Balance;
import dev.sluice.internal.store.Charge;
import dev.sluice.internal.store.Micros;
import dev.sluice.internal.store.Scheduler;
import dev.sluice.internal.store.UsageKey;
import dev.sluice.internal.store.Verdict;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A call that may wait. The waiting room's lock guards what changes. */
final class WaitingCall {
    /** Each claim's patience is how long its limit lets the call wait. */
    final List<Charge> charges;

    /** Whose call it is, for sharing out the seats. */
    final String key;

    final WaitingCapacity capacity;
    final long arrival;
    final CompletableFuture<Verdict> result = new CompletableFuture<>();

    boolean hasPlace;
    boolean queued;
    long waited;
    boolean finished;

    /** Whether the store has yet to answer for it. Until then it is not turned away, as it may have been charged. */
    boolean asking;

    /** The store's last word on its claims, and when that came. */
    @Nullable
    Verdict verdict;

    long verdictAt;

    @Nullable
    WaitQueue queue;

    /** Ends its wait. */
    Scheduler.@Nullable Task timer;

    WaitingCall(List<Charge> charges, WaitingCapacity capacity, long arrival) {
        this.charges = charges;
        this.capacity = capacity;
        this.arrival = arrival;
        this.key = charges.stream()
                .map(charge -> charge.usageKey().key())
                .filter(text -> !text.isEmpty())
                .findFirst()
                .orElse(charges.get(0).usageKey().storageName());
    }

    static boolean mayGetTurn(List<Charge> charges) {
        for (int i = 0; i < charges.size(); i++) {
            if (charges.get(i).mayBeDelayed()) {
                return true;
            }
        }
        return false;
    }

    /** Its claims with the patience that is left; without a seat, with none. */
    List<Charge> chargesAt(long now) {
        long spent = hasPlace ? now - arrival : Charge.UNBOUNDED_WAIT;
        return charges.stream().map(charge -> charge.afterWaiting(spent)).toList();
    }

    /** The claim that it must wait longest for, or null if it is blocked or some limit does not let it wait so long. */
    @Nullable
    Charge bottleneck(Verdict refusal, long now) {
        Charge slowest = null;
        for (int i = 0; i < charges.size(); i++) {
            Charge charge = charges.get(i);
            Balance balance = refusal.balances().get(i);
            if (balance.fits()) {
                continue;
            }
            if (!charge.mayQueue()
                    || balance.blockedFor() > 0
                    || refusal.retryAfter() > arrival + charge.maxWait() - now) {
                return null;
            }
            slowest = slowest == null && balance.retryAfter() == refusal.retryAfter() ? charge : slowest;
        }
        return slowest;
    }

    /** The last verdict as of now, in which the claim on this account is refused for at least so long. */
    Verdict refusal(UsageKey usageKey, long wait, long now) {
        List<Balance> balances = new ArrayList<>(requireNonNull(verdict).balances());
        for (int i = 0; i < charges.size(); i++) {
            Balance balance = balances.get(i);
            long left =
                    balance.retryAfter() == Micros.FOREVER ? Micros.FOREVER : balance.retryAfter() - (now - verdictAt);
            if (charges.get(i).usageKey().equals(usageKey)) {
                balances.set(i, balance.refusedFor(Math.max(left, wait)));
            } else if (!balance.fits()) {
                balances.set(i, balance.refusedFor(Math.max(left, 1)));
            }
        }
        return new Verdict(false, balances);
    }
}
