package dev.sluice.internal.redis;

import java.util.concurrent.TimeUnit;

/**
 * Delays a lane's next batch for a moment, so that more calls join it: a batch costs as much as a dozen calls. With a
 * core to spare, or a lone caller, nothing waits.
 */
final class BatchDelay {

    private static final long LONGEST = TimeUnit.MICROSECONDS.toNanos(30);

    private final BatchQueue waiting;
    private volatile int lastBatchSize;

    BatchDelay(BatchQueue waiting) {
        this.waiting = waiting;
    }

    /** Notes how many calls the last batch had. */
    void answered(int calls) {
        lastBatchSize = calls;
    }

    /** Where calls have been coming together, threads that are waiting for this core go first. */
    @SuppressWarnings("ThreadPriorityCheck") // Only a hint: nothing depends on it.
    void yieldIfBusy() {
        if (lastBatchSize > 1) {
            Thread.yield();
        }
    }

    /** Waits while the callers of the last batch keep coming back, but for less than a round trip takes. */
    void awaitReturningCallers() {
        if (lastBatchSize == 1) {
            return;
        }
        long start = System.nanoTime();
        int seen = waiting.size();
        for (int quiet = 0; seen < lastBatchSize && quiet < 2 && System.nanoTime() - start < LONGEST; ) {
            yieldIfBusy();
            int arrived = waiting.size();
            quiet = arrived == seen ? quiet + 1 : 0;
            seen = arrived;
        }
    }
}
