package dev.sluice.autoconfigure;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.springframework.context.SmartLifecycle;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;
import org.springframework.scheduling.support.TaskUtils;

/** Repeats a task on its own thread, from before the server accepts requests until Spring stops the context. */
final class PeriodicTask implements SmartLifecycle {

    private final Duration period;
    private final Runnable first;
    private final Runnable task;
    private volatile @Nullable ScheduledExecutorService thread;

    /** @param first runs once on the starting thread, and so delays start-up until it is done */
    PeriodicTask(Duration period, Runnable first, Runnable task) {
        this.period = period;
        this.first = first;
        this.task = task;
    }

    @Override
    public void start() {
        first.run();
        CustomizableThreadFactory factory = new CustomizableThreadFactory("sluice-control-");
        factory.setDaemon(true);
        ScheduledExecutorService started = Executors.newSingleThreadScheduledExecutor(factory);
        var unused = started.scheduleWithFixedDelay(
                TaskUtils.decorateTaskWithErrorHandler(task, null, true),
                period.toMillis(),
                period.toMillis(),
                TimeUnit.MILLISECONDS);
        thread = started;
    }

    @Override
    public void stop() {
        requireNonNull(thread).shutdown();
        thread = null;
    }

    @Override
    public boolean isRunning() {
        return thread != null;
    }

    /** Starts after the start-up check, which is the {@link StartUpStep} at position 0. */
    @Override
    public int getPhase() {
        return Integer.MIN_VALUE + 1;
    }
}
