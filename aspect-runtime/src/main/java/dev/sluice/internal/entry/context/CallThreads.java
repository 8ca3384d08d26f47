package dev.sluice.internal.entry.context;

import dev.sluice.internal.config.expression.RequestView;
import dev.sluice.internal.entry.http.HttpRequestView;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;

/**
 * What is known about the current thread, and where else application code may run.
 *
 * @param workers for application code that would otherwise run on a store's or a timer's thread
 */
public record CallThreads(Requests requests, EventLoops eventLoops, Executor workers) {

    /** Knows the request that a thread is serving. */
    public interface Requests {
        /** {@link RequestView#NONE} if there is none. */
        RequestView current();
    }

    /** Knows the threads that must never block. */
    public interface EventLoops {
        boolean isCurrent();
    }

    /** On whose behalf this thread is working. */
    public RequestView request() {
        RequestView held = RequestViewHolder.get();
        return held == null ? requests.current() : held instanceof HttpRequestView copy ? copy.liveIfPossible() : held;
    }

    /**
     * A copy of this thread's caller, as an entry for a Reactor context. Libraries that restore thread-locals from that
     * context, with Micrometer's context propagation, then bring the caller to their threads.
     */
    public Map<String, RequestView> requestToPropagate() {
        return RequestViewHolder.toPropagate(request());
    }

    /** Whether this is the request's own thread, so that blocking it keeps the call's context and harms no other call. */
    public static boolean isRequestThread(RequestView request) {
        return request != RequestView.NONE && RequestViewHolder.get() == null;
    }

    public ThreadContext context() {
        return ThreadContextCapture.capture(request());
    }

    /** The workers, with what this thread knows now. */
    public Executor workersInContext() {
        return context().on(workers);
    }

    public <T> T await(CompletableFuture<T> future, Object what) {
        if (!future.isDone() && eventLoops.isCurrent()) {
            throw wouldBlock(what);
        }
        try {
            return future.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    public static IllegalStateException wouldBlock(Object what) {
        return new IllegalStateException(
                what + " would block the event loop " + Thread.currentThread().getName()
                        + " to wait for its limit; return a Mono, or use a limiter's asynchronous methods");
    }
}
