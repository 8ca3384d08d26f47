package dev.sluice.internal.redis;

import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;

/** Counts the instances that share the limits, by their heartbeats in Redis. Updates take this object's lock. */
final class InstanceCounter {

    private static final int COUNTS_KEPT = 3;

    private final String id = UUID.randomUUID().toString();
    private final Deque<Long> counts = new ArrayDeque<>();
    private volatile int size;

    InstanceCounter(int initialSize) {
        this.size = initialSize;
    }

    int size() {
        return size;
    }

    CompletableFuture<Void> beat(MaintenanceScripts scripts) {
        return scripts.beat(id).thenAccept(this::recordCount);
    }

    /** Uses the largest recent count, since a Redis that restarted empty has not had every heartbeat yet. */
    private synchronized void recordCount(long count) {
        counts.addFirst(count);
        if (counts.size() > COUNTS_KEPT) {
            counts.removeLast();
        }
        int largest = Math.toIntExact(Collections.max(counts));
        size = counts.size() < COUNTS_KEPT ? Math.max(size, largest) : largest;
    }
}
