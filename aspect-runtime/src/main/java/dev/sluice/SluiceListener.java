package dev.sluice;

import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import org.jspecify.annotations.Nullable;

/**
 * Declare beans of this type to be notified of rejections and breaker transitions. A listener may run on an event loop,
 * so it must be quick and must not block. If it throws, the call is unaffected and the first exception is logged.
 */
public interface SluiceListener {

    /**
     * Called once for every call that a limit or a breaker rejects, so very often under heavy load.
     *
     * @param key the call's key if it exceeded a limit that has one, and otherwise null
     */
    default void onRefusal(CallRejectedException refusal, @Nullable String key) {}

    /**
     * Called on one instance when a key's usage reaches a percentage in its limit's {@code notify-at}. For a fixed window
     * that happens once in each window.
     *
     * @param key empty if the limit has no keys
     */
    default void onThreshold(String name, String key, int percent) {}

    /** Called when the named breaker changes state on this instance, for example from closed to open. */
    default void onTransition(String breaker, CircuitBreaker.State from, CircuitBreaker.State to) {}
}
