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

/** The calls that wait for one account under one quota, in their order. The waiting room's lock guards it. */
final class WaitQueue {
    /** Comparable for the same reason as an account is. */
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

    /** The claims that the store's last answer in this line refused, if it did; that answer, and when it came. */
    List<Charge> refused = List.of();

    @Nullable
    Verdict refusal;

    long refusedAt;

    /** When the first call is next worth asking for. */
    long due;

    /** The permits that were left after the last call, for which so many more may ask together. */
    long room;

    /** Set while nobody in it is asking. */
    Scheduler.@Nullable Task timer;

    long timerDue;

    WaitQueue(Id id) {
        this.id = id;
    }

    @Nullable
    WaitingCall first() {
        return waiters.isEmpty() ? null : waiters.iterator().next();
    }

    /** Those who ask next: the first, and as many more as the room is enough for. */
    List<WaitingCall> front() {
        List<WaitingCall> front = new ArrayList<>();
        long permits = 0;
        for (WaitingCall waiter : waiters) {
            permits += waiter.charges.get(position(waiter)).cost();
            if (!front.isEmpty() && permits > room) {
                break;
            }
            front.add(waiter);
        }
        return front;
    }

    /** Where its claim is among a call's. */
    int position(WaitingCall waiter) {
        return IntStream.range(0, waiter.charges.size())
                .filter(i -> waiter.charges.get(i).usageKey().equals(id.usageKey))
                .findFirst()
                .orElseThrow();
    }

    long deadline(WaitingCall waiter) {
        return waiter.arrival + waiter.charges.get(position(waiter)).maxWait();
    }
}
