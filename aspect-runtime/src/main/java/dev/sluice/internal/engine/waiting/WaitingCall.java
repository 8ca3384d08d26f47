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

/**
 * A call that may wait. It is awaiting a verdict, in a queue, awaiting its turn in a leaky bucket, or finished.
 * {@link WaitQueues} moves it between these states, under a lock that guards the mutable fields.
 */
final class WaitingCall {
    final List<Charge> charges;

    /** The key that the call counts against when {@link WaitingCapacity} shares out places. */
    final String key;

    final WaitingCapacity capacity;
    final long arrival;
    final CompletableFuture<Verdict> result = new CompletableFuture<>();

    boolean hasPlace;
    boolean queued;
    long waited;
    boolean finished;

    /** While this is true the call is not refused, since the store may have charged it. */
    boolean awaitingVerdict;

    @Nullable
    Verdict verdict;

    long verdictAt;

    @Nullable
    WaitQueue queue;

    /** Fires at the call's deadline in a queue, or at its turn in a leaky bucket. */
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

    /** The charges, with each max wait reduced by the time already waited, or to 0 if the call has no place. */
    List<Charge> chargesAt(long now) {
        long spent = hasPlace ? now - arrival : Charge.UNBOUNDED_WAIT;
        return charges.stream().map(charge -> charge.afterWaiting(spent)).toList();
    }

    /** The refused charge with the longest wait; null if the key is blocked or a limit allows no wait that long. */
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
                    || refusal.earliestRetry() > arrival + charge.maxWait() - now) {
                return null;
            }
            slowest = slowest == null && balance.earliestRetry() == refusal.earliestRetry() ? charge : slowest;
        }
        return slowest;
    }

    /** The last verdict as a refusal, with its waits counted from now, and at least {@code wait} for this usage key. */
    Verdict refusal(UsageKey usageKey, long wait, long now) {
        List<Balance> balances = new ArrayList<>(requireNonNull(verdict).balances());
        for (int i = 0; i < charges.size(); i++) {
            Balance balance = balances.get(i);
            long left =
                    balance.retryAfter() == Micros.FOREVER ? Micros.FOREVER : balance.retryAfter() - (now - verdictAt);
            if (balance.mayFitSooner()) {
                // A wait for calls in progress is a guess, which the time spent does not make shorter.
                continue;
            }
            if (charges.get(i).usageKey().equals(usageKey)) {
                balances.set(i, balance.refusedFor(Math.max(left, wait)));
            } else if (!balance.fits()) {
                balances.set(i, balance.refusedFor(Math.max(left, 1)));
            }
        }
        return new Verdict(false, balances);
    }
}
