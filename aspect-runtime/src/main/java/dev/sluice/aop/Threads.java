package dev.sluice.aop;

import dev.sluice.pipeline.Caller;

/** What the web stack knows about the current thread. */
public record Threads(Requests requests, EventLoops eventLoops) {

    /** Knows the request that a thread is serving. */
    public interface Requests {
        /** {@link Caller#NOBODY} if there is none. */
        Caller current();
    }

    /** Knows the threads that must never block. */
    public interface EventLoops {
        boolean isCurrent();
    }
}
