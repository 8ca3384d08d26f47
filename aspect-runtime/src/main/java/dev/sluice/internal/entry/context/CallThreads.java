package dev.sluice.internal.entry.context;

import dev.sluice.internal.config.expression.RequestView;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;

/** Knows the current thread's request and whether it may block, and holds the {@link WorkerPool}. */
public record CallThreads(Requests requests, EventLoops eventLoops, Executor workers) {

    public interface Requests {
        /** The request that this thread is serving, or {@link RequestView#NONE}. */
        RequestView current();
    }

    /** Recognises the threads that must never block. */
    public interface EventLoops {
        boolean isCurrent();
    }

    /** The request that this thread works for: one carried over from another thread, or else the server's. */
    public RequestView request() {
        RequestView held = RequestViewHolder.get();
        return held == null ? requests.current() : held.liveIfPossible();
    }

    /**
     * A copy of this thread's request, as an entry for a Reactor context. Libraries that restore thread-locals from
     * that context, with Micrometer's context propagation, then carry the request to their own threads.
     */
    public Map<String, RequestView> requestToPropagate() {
        return RequestViewHolder.toPropagate(request());
    }

    /** Whether this is the request's own thread. Blocking that thread keeps the call's context and delays no other. */
    public static boolean isRequestThread(RequestView request) {
        return request != RequestView.NONE && RequestViewHolder.get() == null;
    }

    public ThreadContext context() {
        return ThreadContextCapture.capture(request());
    }

    /** An executor that runs tasks on the workers, in this thread's current {@link ThreadContext}. */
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
