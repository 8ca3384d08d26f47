package dev.sluice.pipeline;

import dev.sluice.store.Account;
import dev.sluice.store.Claim;
import dev.sluice.store.Quota;
import dev.sluice.store.Scheduler;
import dev.sluice.store.Verdict;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The calls that wait for one account under one quota, in their order. The waiting room's lock guards it. */
final class WaitingLine {
    /** Comparable for the same reason as an account is. */
    record Id(Account account, Quota quota) implements Comparable<Id> {
        static Id of(Claim claim) {
            return new Id(claim.account(), claim.quota());
        }

        @Override
        public int compareTo(Id other) {
            return account.compareTo(other.account);
        }
    }

    final Id id;
    final Set<Waiter> waiters = new LinkedHashSet<>();

    /** The claims that the store's last answer in this line refused, if it did; that answer, and when it came. */
    List<Claim> refused = List.of();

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

    WaitingLine(Id id) {
        this.id = id;
    }

    @Nullable
    Waiter first() {
        return waiters.isEmpty() ? null : waiters.iterator().next();
    }

    /** Those who ask next: the first, and as many more as the room is enough for. */
    List<Waiter> front() {
        List<Waiter> front = new ArrayList<>();
        long permits = 0;
        for (Waiter waiter : waiters) {
            permits += waiter.claims.get(position(waiter)).cost();
            if (!front.isEmpty() && permits > room) {
                break;
            }
            front.add(waiter);
        }
        return front;
    }

    /** Where its claim is among a call's. */
    int position(Waiter waiter) {
        return IntStream.range(0, waiter.claims.size())
                .filter(i -> waiter.claims.get(i).account().equals(id.account))
                .findFirst()
                .orElseThrow();
    }

    long deadline(Waiter waiter) {
        return waiter.arrival + waiter.claims.get(position(waiter)).patience();
    }
}
