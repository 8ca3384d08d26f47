package dev.sluice.internal.entry.context;

import java.util.concurrent.Executor;

/**
 * What a call's thread knew, for use on another thread: the request, the MDC, the security context, and all that the
 * application has registered with Micrometer's context propagation, such as the trace.
 */
@FunctionalInterface
public interface ThreadContext {

    /** Carries nothing, and so costs nothing. */
    ThreadContext NONE = Runnable::run;

    /** Runs the task on the current thread, in this context. */
    void run(Runnable task);

    default Executor on(Executor executor) {
        return task -> executor.execute(() -> run(task));
    }
}
