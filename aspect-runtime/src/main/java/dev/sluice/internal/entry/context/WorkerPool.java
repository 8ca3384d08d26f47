package dev.sluice.internal.entry.context;

import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** The threads on which application code goes on after a decision that it had to wait for. */
public final class WorkerPool {

    private WorkerPool() {}

    /**
     * Bounded, but with room for methods that block before they return their stage. Idle threads end by themselves. This
     * kind of pool wakes fewer of them for a batch of short tasks than a queue does.
     */
    public static Executor create() {
        int size = 10 * Runtime.getRuntime().availableProcessors();
        ClassLoader loader = Thread.currentThread().getContextClassLoader();
        AtomicInteger made = new AtomicInteger();
        ForkJoinPool.ForkJoinWorkerThreadFactory factory = pool -> {
            ForkJoinWorkerThread worker = ForkJoinPool.defaultForkJoinWorkerThreadFactory.newThread(pool);
            worker.setName("sluice-worker-" + made.incrementAndGet());
            worker.setContextClassLoader(loader);
            return worker;
        };
        return new ForkJoinPool(size, factory, null, true, 0, size, 1, full -> true, 10, TimeUnit.SECONDS);
    }
}
