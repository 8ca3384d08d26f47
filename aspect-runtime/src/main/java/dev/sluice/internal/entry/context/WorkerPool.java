package dev.sluice.internal.entry.context;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * The threads that run application code after a wait, so that it never runs on a store's or a timer's thread.
 *
 * <p>A batch of answers brings many short tasks at once, and waking a thread costs more than any of them. So one worker
 * runs them all, and only one more is being woken at a time. That one takes over the rest if a task blocks.
 */
public final class WorkerPool implements Executor {

    private final Executor threads = threads();
    private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean waking = new AtomicBoolean();

    @Override
    public void execute(Runnable task) {
        tasks.add(task);
        wakeOne();
    }

    private void wakeOne() {
        if (waking.get() || waking.getAndSet(true)) {
            return;
        }
        try {
            threads.execute(this::work);
        } catch (RuntimeException | Error e) {
            // No thread could be started. Let the next task try again.
            waking.set(false);
            throw e;
        }
    }

    private void work() {
        waking.set(false);
        for (Runnable task = tasks.poll(); task != null; task = tasks.poll()) {
            try {
                if (!tasks.isEmpty()) {
                    wakeOne();
                }
            } finally {
                task.run();
            }
        }
    }

    /** The pool is bounded, but large, since a method may block before it returns its future. Idle threads exit. */
    private static Executor threads() {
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
