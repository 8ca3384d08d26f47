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
 * Where a subscription goes on after a wait. On an event loop that is the same loop: when a response is finished from
 * another thread, Reactor Netty can leave the connection's next request unread.
 */
final class ReactorThreads {

    private static final boolean NETTY =
            ClassUtils.isPresent("io.netty.util.internal.ThreadExecutorMap", ReactorThreads.class.getClassLoader());

    private static final Executor ELASTIC = task -> Schedulers.boundedElastic().schedule(task);
    private static final Executor PARALLEL = task -> Schedulers.parallel().schedule(task);

    private ReactorThreads() {}

    /** Threads like this one, so that code which could block still can. */
    static Executor likeCurrent() {
        Executor loop = loop();
        return loop != null ? loop : Schedulers.isInNonBlockingThread() ? PARALLEL : ELASTIC;
    }

    /** A loop's own timer takes no lock and wakes no thread. */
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

    /** A class of its own, since Netty may be absent. */
    private static final class Netty {

        static @Nullable ScheduledExecutorService currentLoop() {
            return ThreadExecutorMap.currentExecutor();
        }
    }
}
