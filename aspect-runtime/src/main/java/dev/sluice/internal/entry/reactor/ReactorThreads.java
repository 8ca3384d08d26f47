package dev.sluice.internal.entry.reactor;

import io.netty.util.internal.ThreadExecutorMap;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;
import reactor.core.Disposable;
import reactor.core.scheduler.Schedulers;

/**
 * Chooses the thread on which a subscription resumes after a wait. A call on an event loop resumes on the same loop:
 * if another thread finishes a response, Reactor Netty can leave the connection's next request unread.
 */
final class ReactorThreads {

    private static final boolean NETTY =
            ClassUtils.isPresent("io.netty.util.internal.ThreadExecutorMap", ReactorThreads.class.getClassLoader());

    private static final Executor ELASTIC = task -> Schedulers.boundedElastic().schedule(task);
    private static final Executor PARALLEL = task -> Schedulers.parallel().schedule(task);

    private ReactorThreads() {}

    /** The current event loop, or else a scheduler that allows blocking exactly if the current thread does. */
    static Executor likeCurrent() {
        Executor loop = loop();
        return loop != null ? loop : Schedulers.isInNonBlockingThread() ? PARALLEL : ELASTIC;
    }

    /** Schedules the task on the current event loop if there is one, since that takes no lock and wakes no thread. */
    static Disposable after(Duration delay, Runnable task) {
        ScheduledExecutorService loop = loop();
        if (loop == null) {
            return Schedulers.parallel().schedule(task, delay.toNanos(), TimeUnit.NANOSECONDS);
        }
        Future<?> scheduled = loop.schedule(Schedulers.onSchedule(task), delay.toNanos(), TimeUnit.NANOSECONDS);
        return () -> scheduled.cancel(false);
    }

    static boolean isOnLoop() {
        return loop() != null;
    }

    private static @Nullable ScheduledExecutorService loop() {
        return NETTY && Schedulers.isInNonBlockingThread() ? Netty.currentLoop() : null;
    }

    /** A separate class, so that it is loaded only if Netty is present. */
    private static final class Netty {

        static @Nullable ScheduledExecutorService currentLoop() {
            return ThreadExecutorMap.currentExecutor();
        }
    }
}
