package dev.sluice.internal.entry.context;

import java.util.concurrent.Executor;

/**
 * A call's thread-locals, captured for use on another thread: the request, the MDC, the security context, and whatever
 * the application has registered with Micrometer's context propagation, such as the trace.
 */
@FunctionalInterface
public interface ThreadContext {

    ThreadContext NONE = Runnable::run;

    void run(Runnable task);

    default Executor on(Executor executor) {
        return task -> executor.execute(() -> run(task));
    }
}
