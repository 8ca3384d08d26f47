package dev.sluice;

import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import org.jspecify.annotations.Nullable;

/**
 * Declare beans of this type to hear what Sluice does. They run on the thread of the call, which may be an event loop,
 * so they must be quick and must not block. What one throws is logged, and does not affect the call.
 */
public interface SluiceListener {

    /**
     * A limit or a breaker refused a call. A flood brings one event for each of its calls.
     *
     * @param key the caller's key, if the call was over a limit that has one
     */
    default void onRefusal(CallRejectedException refusal, @Nullable String key) {}

    /** A breaker on this instance changed state. */
    default void onTransition(String breaker, CircuitBreaker.State from, CircuitBreaker.State to) {}
}
