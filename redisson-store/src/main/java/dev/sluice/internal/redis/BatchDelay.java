package dev.sluice.internal.redis;

import java.util.concurrent.TimeUnit;

/**
 * Delays a sender's next batch for a moment so that more calls join it, since a batch costs as much as a dozen calls.
 * Nothing waits if a core is idle or only one thread is calling.
 */
final class BatchDelay {

    private static final long MAX_NANOS = TimeUnit.MICROSECONDS.toNanos(30);

    private final BatchQueue waiting;
    private volatile int lastBatchSize;

    BatchDelay(BatchQueue waiting) {
        this.waiting = waiting;
    }

    void recordBatchSize(int calls) {
        lastBatchSize = calls;
    }

    /** If the last batch had several calls, lets threads that are waiting for this core add theirs first. */
    @SuppressWarnings("ThreadPriorityCheck") // Only a hint: nothing depends on it.
    void yieldIfBusy() {
        if (lastBatchSize > 1) {
            Thread.yield();
        }
    }

    /** Waits, for less than a round trip, while the threads that the last batch served keep submitting calls. */
    void awaitReturningCallers() {
        if (lastBatchSize == 1) {
            return;
        }
        long start = System.nanoTime();
        int seen = waiting.size();
        for (int quiet = 0; seen < lastBatchSize && quiet < 2 && System.nanoTime() - start < MAX_NANOS; ) {
            yieldIfBusy();
            int arrived = waiting.size();
            quiet = arrived == seen ? quiet + 1 : 0;
            seen = arrived;
        }
    }
}
