package dev.sluice.breaker;

import io.github.resilience4j.circuitbreaker.CircuitBreakerConfig;
import java.time.Duration;

/**
 * When a breaker opens and closes.
 *
 * @param failureRate the percentage of failures at which it opens
 */
public record BreakerPolicy(
        float failureRate,
        Window window,
        int minimumCalls,
        Duration openFor,
        int halfOpenCalls,
        Duration slowCall,
        float slowCallRate) {

    /** No call is slower than this. */
    public static final Duration NEVER_SLOW = Duration.ofNanos(Long.MAX_VALUE);

    /** The last so many calls, or seconds. */
    public record Window(int size, boolean seconds) {}

    CircuitBreakerConfig toConfig() {
        var type = window.seconds
                ? CircuitBreakerConfig.SlidingWindowType.TIME_BASED
                : CircuitBreakerConfig.SlidingWindowType.COUNT_BASED;
        return CircuitBreakerConfig.custom()
                .failureRateThreshold(failureRate)
                .slidingWindowType(type)
                .slidingWindowSize(window.size)
                .minimumNumberOfCalls(minimumCalls)
                .slowCallDurationThreshold(slowCall)
                .slowCallRateThreshold(slowCallRate)
                .waitDurationInOpenState(openFor)
                .permittedNumberOfCallsInHalfOpenState(halfOpenCalls)
                .build();
    }
}
