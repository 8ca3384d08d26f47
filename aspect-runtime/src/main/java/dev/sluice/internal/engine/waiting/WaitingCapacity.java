package dev.sluice.internal.engine.waiting;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * Bounds how many calls wait, and shares the places fairly among keys. When all are taken, a new call takes the newest
 * place of the key that holds the most, if that key holds at least two more than the new call's key. The lock of
 * {@link WaitQueues} guards everything but reservations, which use only the semaphore.
 */
public final class WaitingCapacity {
    private record Holder(String key, Deque<WaitingCall> waiters) {}

    private final Map<String, Holder> byKey = new HashMap<>();
    private final NavigableSet<Holder> bySize = new TreeSet<>(
            Comparator.<Holder>comparingInt(holder -> holder.waiters.size()).thenComparing(Holder::key));
    private final Semaphore free;

    public WaitingCapacity(int count) {
        this.free = new Semaphore(count);
    }

    /** Reserves a free place for a call that may turn out not to wait. */
    boolean reserve() {
        return free.tryAcquire();
    }

    void cancelReservation() {
        free.release();
    }

    /** Gives the call a place if possible. Returns the call left without one: this call, a displaced call, or null. */
    @Nullable
    WaitingCall take(WaitingCall waiter, boolean reserved) {
        Holder own = requireNonNullElseGet(byKey.get(waiter.key), () -> new Holder(waiter.key, new ArrayDeque<>(2)));
        WaitingCall displaced = null;
        if (!reserved && !reserve()) {
            if (bySize.isEmpty() || bySize.last().waiters.size() < own.waiters.size() + 2) {
                return waiter;
            }
            displaced = bySize.last().waiters.getLast();
            vacate(displaced);
        }
        bySize.remove(own);
        own.waiters.add(waiter);
        bySize.add(own);
        byKey.put(own.key, own);
        waiter.hasPlace = true;

        return displaced;
    }

    void leave(WaitingCall waiter) {
        if (waiter.hasPlace) {
            vacate(waiter);
            free.release();
        }
    }

    private void vacate(WaitingCall waiter) {
        Holder holder = requireNonNull(byKey.get(waiter.key));
        bySize.remove(holder);
        // The call is nearly always the newest, or the oldest, which remove() finds first.
        if (holder.waiters.getLast() == waiter) {
            holder.waiters.removeLast();
        } else {
            holder.waiters.remove(waiter);
        }
        if (holder.waiters.isEmpty()) {
            byKey.remove(holder.key);
        } else {
            bySize.add(holder);
        }
        waiter.hasPlace = false;
    }
}
