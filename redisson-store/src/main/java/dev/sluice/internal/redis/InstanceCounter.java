package dev.sluice.internal.redis;

import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;

/** How many instances share the limits, as last known from their heartbeats in Redis. */
final class InstanceCounter {

    private static final int COUNTS_KEPT = 3;

    private final String id = UUID.randomUUID().toString();
    private final Deque<Long> counts = new ArrayDeque<>();
    private volatile int size;

    /** @param assumed its size until Redis says otherwise */
    InstanceCounter(int assumed) {
        this.size = assumed;
    }

    int size() {
        return size;
    }

    /** A beat that fails leaves the size as it was. */
    CompletableFuture<Void> beat(MaintenanceScripts scripts) {
        return scripts.beat(id).thenAccept(this::heard);
    }

    /** The largest of the last few, since a Redis that came back empty has not yet heard from everyone. */
    private synchronized void heard(long count) {
        counts.addFirst(count);
        if (counts.size() > COUNTS_KEPT) {
            counts.removeLast();
        }
        int largest = Math.toIntExact(Collections.max(counts));
        size = counts.size() < COUNTS_KEPT ? Math.max(size, largest) : largest;
    }
}
