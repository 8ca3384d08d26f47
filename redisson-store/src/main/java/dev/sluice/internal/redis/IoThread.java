package dev.sluice.internal.redis;

import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * The thread that writes a sender's batches and reads the replies: the calling thread until a probe succeeds, then the
 * connection's event loop. The loop must wake up to write anyway, and calls that arrive meanwhile join the batch.
 */
final class IoThread {

    private final AtomicInteger deliveries = new AtomicInteger();
    private volatile Executor thread = Runnable::run;
    private volatile boolean pingRan = true;

    void moveTo(Executor connectionThread) {
        thread = connectionThread;
    }

    void dispatch(Runnable task) {
        thread.execute(task);
    }

    /** Runs the delivery on the calling thread, and notes that no reply can be read meanwhile. */
    void deliver(Runnable delivery) {
        deliveries.incrementAndGet();
        try {
            delivery.run();
        } finally {
            deliveries.decrementAndGet();
        }
    }

    /** False while the thread is delivering verdicts, or has not yet run the ping from the previous check. */
    boolean isResponsive() {
        if (deliveries.get() > 0 || !pingRan) {
            return false;
        }
        pingRan = false;
        thread.execute(() -> pingRan = true);
        return true;
    }
}
