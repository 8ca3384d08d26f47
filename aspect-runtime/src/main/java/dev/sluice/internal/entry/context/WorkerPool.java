package dev.sluice.internal.entry.context;

import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** The threads that run application code after a wait, so that it never runs on a store's or a timer's thread. */
public final class WorkerPool {

    private WorkerPool() {}

    /**
     * The pool is bounded, but large, since a method may block before it returns its future. Idle threads exit. For a
     * batch of short tasks, a {@code ForkJoinPool} wakes fewer threads than a pool with one shared queue.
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
