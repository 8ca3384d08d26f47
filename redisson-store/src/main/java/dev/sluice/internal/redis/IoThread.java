package dev.sluice.internal.redis;

import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * The thread that writes a lane's batches and reads their replies. It is the connection's own, which must wake to write
 * anyway, so what arrives while it does joins the batch. Until that is known, it is whichever thread has the work.
 */
final class IoThread {

    private final AtomicInteger deliveries = new AtomicInteger();
    private volatile Executor thread = Runnable::run;
    private volatile boolean answered = true;

    void moveTo(Executor connectionThread) {
        thread = connectionThread;
    }

    void dispatch(Runnable task) {
        thread.execute(task);
    }

    /** Runs on the calling thread, which cannot read a reply meanwhile. */
    void deliver(Runnable delivery) {
        deliveries.incrementAndGet();
        try {
            delivery.run();
        } finally {
            deliveries.decrementAndGet();
        }
    }

    /** False while it is busy with our own work, or has had no core since it was last asked. */
    boolean isListening() {
        if (deliveries.get() > 0 || !answered) {
            return false;
        }
        answered = false;
        thread.execute(() -> answered = true);
        return true;
    }
}
