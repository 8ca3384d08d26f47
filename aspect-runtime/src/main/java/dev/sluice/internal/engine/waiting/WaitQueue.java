package dev.sluice.internal.engine.waiting;

import dev.sluice.internal.store.Charge;
import dev.sluice.internal.store.Quota;
import dev.sluice.internal.store.Scheduler;
import dev.sluice.internal.store.UsageKey;
import dev.sluice.internal.store.Verdict;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The calls that wait for one usage key under one quota, in order. Guarded by the lock of {@link WaitQueues}. */
final class WaitQueue {
    /** Comparable so that a hash table stays fast when clients choose keys with equal hash codes. */
    record Id(UsageKey usageKey, Quota quota) implements Comparable<Id> {
        static Id of(Charge charge) {
            return new Id(charge.usageKey(), charge.quota());
        }

        @Override
        public int compareTo(Id other) {
            return usageKey.compareTo(other.usageKey);
        }
    }

    final Id id;
    final Set<WaitingCall> waiters = new LinkedHashSet<>();

    /** The charges last submitted from this queue, if its quota refused them; else empty. */
    List<Charge> refusedCharges = List.of();

    @Nullable
    Verdict refusal;

    long refusedAt;

    /** When the quota is expected to have room for the refused charges. */
    long retryAt;

    /** The quota's remaining permits in the last verdict. */
    long permitsLeft;

    /** A verdict does not say how many slots are free, so this grows with each call that fits, until one does not. */
    int slotsToTry = 1;

    /** Triggers the next retry. Null while the first call awaits a verdict. */
    Scheduler.@Nullable Task timer;

    long timerDue;

    WaitQueue(Id id) {
        this.id = id;
    }

    @Nullable
    WaitingCall first() {
        return waiters.isEmpty() ? null : waiters.iterator().next();
    }

    /** The calls to retry together: the first, and as many more as the permits and slots may cover. */
    List<WaitingCall> front() {
        List<WaitingCall> front = new ArrayList<>();
        long permits = 0;
        for (WaitingCall waiter : waiters) {
            Charge charge = waiter.charges.get(chargeIndex(waiter));
            permits += charge.cost();
            if (!front.isEmpty() && (permits > permitsLeft || (charge.holdsSlot() && front.size() >= slotsToTry))) {
                break;
            }
            front.add(waiter);
        }
        return front;
    }

    int chargeIndex(WaitingCall waiter) {
        return IntStream.range(0, waiter.charges.size())
                .filter(i -> waiter.charges.get(i).usageKey().equals(id.usageKey))
                .findFirst()
                .orElseThrow();
    }

    long deadline(WaitingCall waiter) {
        return waiter.arrival + waiter.charges.get(chargeIndex(waiter)).maxWait();
    }
}
