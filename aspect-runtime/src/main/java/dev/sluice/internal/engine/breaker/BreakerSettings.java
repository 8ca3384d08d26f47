package dev.sluice.internal.engine.breaker;

import io.github.resilience4j.circuitbreaker.CircuitBreakerConfig;
import io.github.resilience4j.circuitbreaker.CircuitBreakerConfig.SlidingWindowType;
import java.time.Duration;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The settings that decide when a breaker opens and closes.
 *
 * @param failureRate the percentage of failures at which the breaker opens
 * @param quorum on how many instances the breaker must open for the others to open too; 0 if it is not shared
 * @param unstated the parts left at Sluice's defaults, which a {@link BaseBreakerConfig} that has numbers overrides
 */
public record BreakerSettings(
        float failureRate,
        Window window,
        int minimumCalls,
        Duration openFor,
        int halfOpenCalls,
        Duration slowCall,
        float slowCallRate,
        @Nullable Concurrency concurrency,
        int quorum,
        Set<Part> unstated) {

    public static final Duration NEVER_SLOW = Duration.ofNanos(Long.MAX_VALUE);

    /** A group of settings that are stated or inherited together. */
    public enum Part {
        /** The failure rate, the window and the minimum of calls. */
        TRIPPING,
        OPEN_FOR,
        HALF_OPEN_CALLS,
        SLOW_CALL,
        SLOW_CALL_RATE
    }

    /** A sliding window of {@code size} calls, or of {@code size} seconds. */
    public record Window(int size, boolean seconds) {}

    /** A cap on the calls in flight. An adaptive cap is derived from latency, up to {@code max}. */
    public record Concurrency(int max, boolean adaptive) {}

    CircuitBreakerConfig toConfig(BaseBreakerConfig baseConfig) {
        Set<Part> inherited = baseConfig.hasNumbers() ? unstated : Set.of();
        CircuitBreakerConfig.Builder config = CircuitBreakerConfig.from(baseConfig.config());
        if (!inherited.contains(Part.TRIPPING)) {
            config.failureRateThreshold(failureRate)
                    .slidingWindowType(window.seconds ? SlidingWindowType.TIME_BASED : SlidingWindowType.COUNT_BASED)
                    .slidingWindowSize(window.size)
                    .minimumNumberOfCalls(minimumCalls);
        }
        if (!inherited.contains(Part.OPEN_FOR)) {
            config.waitDurationInOpenState(openFor);
        }
        if (!inherited.contains(Part.HALF_OPEN_CALLS)) {
            config.permittedNumberOfCallsInHalfOpenState(halfOpenCalls);
        }
        if (!inherited.contains(Part.SLOW_CALL)) {
            config.slowCallDurationThreshold(slowCall);
        }
        if (!inherited.contains(Part.SLOW_CALL_RATE)) {
            config.slowCallRateThreshold(slowCallRate);
        }
        return config.build();
    }

    /** A copy with the numbers of {@code config}. If the wait backs off, {@code openFor} is the first wait. */
    BreakerSettings with(CircuitBreakerConfig config) {
        boolean seconds = config.getSlidingWindowType() == SlidingWindowType.TIME_BASED;
        return new BreakerSettings(
                config.getFailureRateThreshold(),
                new Window(config.getSlidingWindowSize(), seconds),
                Math.min(config.getMinimumNumberOfCalls(), seconds ? Integer.MAX_VALUE : config.getSlidingWindowSize()),
                Duration.ofMillis(config.getWaitIntervalFunctionInOpenState().apply(1)),
                config.getPermittedNumberOfCallsInHalfOpenState(),
                config.getSlowCallDurationThreshold(),
                config.getSlowCallRateThreshold(),
                concurrency,
                quorum,
                Set.of());
    }
}
