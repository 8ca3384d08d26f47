package dev.sluice.internal.store;

import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** The scheduler that uses real time and a daemon thread. */
final class SystemScheduler implements Scheduler {
    private final ScheduledThreadPoolExecutor timer = new ScheduledThreadPoolExecutor(1, task -> {
        Thread thread = new Thread(task, "sluice-timer");
        thread.setDaemon(true);
        // Otherwise the thread keeps the class loader of whichever request started it.
        thread.setContextClassLoader(SystemScheduler.class.getClassLoader());
        return thread;
    });

    SystemScheduler() {
        timer.setRemoveOnCancelPolicy(true);
        timer.setKeepAliveTime(10, TimeUnit.SECONDS);
        timer.allowCoreThreadTimeOut(true);
    }

    @Override
    public long now() {
        return System.nanoTime() / 1000;
    }

    @Override
    public Task after(long delay, Runnable task) {
        Future<?> scheduled = timer.schedule(task, delay, TimeUnit.MICROSECONDS);
        return () -> scheduled.cancel(false);
    }
}
