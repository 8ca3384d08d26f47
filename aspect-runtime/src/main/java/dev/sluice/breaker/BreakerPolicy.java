package dev.sluice.breaker;

import io.github.resilience4j.circuitbreaker.CircuitBreakerConfig;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * When a breaker opens and closes.
 *
 * @param failureRate the percentage of failures at which it opens
 * @param quorum on how many instances it must open for the others to follow; 0 if it is not shared
 */
public record BreakerPolicy(
        float failureRate,
        Window window,
        int minimumCalls,
        Duration openFor,
        int halfOpenCalls,
        Duration slowCall,
        float slowCallRate,
        @Nullable Concurrency concurrency,
        int quorum) {

    /** No call is slower than this. */
    public static final Duration NEVER_SLOW = Duration.ofNanos(Long.MAX_VALUE);

    /** The last so many calls, or seconds. */
    public record Window(int size, boolean seconds) {}

    /**
     * A cap on the calls in flight.
     *
     * @param adaptive whether the cap is found from latency, up to {@code max}
     */
    public record Concurrency(int max, boolean adaptive) {}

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
