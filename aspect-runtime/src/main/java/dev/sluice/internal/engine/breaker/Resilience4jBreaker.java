package dev.sluice.internal.engine.breaker;

import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.circuitbreaker.CircuitBreakerConfig;
import io.github.resilience4j.core.IntervalFunction;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Records Sluice's calls in a Resilience4j breaker. The breaker's exception predicates apply to its other users, but
 * not to a failure that Sluice has already classified, such as a 503 where only {@code IOException} is recorded.
 * Whichever thread opens the breaker sets {@code opening} atomically, and {@link BreakerStateTracker} takes it.
 */
final class Resilience4jBreaker {

    /** Set during Sluice's call of {@code onError}. A marker exception would show in the breaker's events. */
    private static final ThreadLocal<Boolean> CLASSIFIED = ThreadLocal.withInitial(() -> false);

    /** When the breaker opened and for how long, in nanoseconds. */
    record Opening(long since, long duration) {}

    final CircuitBreaker delegate;
    final MeteredCallTotals calls;
    private final AtomicReference<@Nullable Opening> opening = new AtomicReference<>();

    Resilience4jBreaker(
            Resilience4jRegistration registration,
            CircuitBreakerConfig config,
            MeteredCallTotals calls,
            LongSupplier nanos) {
        Predicate<Throwable> recorded = config.getRecordExceptionPredicate();
        Predicate<Throwable> ignored = config.getIgnoreExceptionPredicate();
        IntervalFunction waits = config.getWaitIntervalFunctionInOpenState();
        this.calls = calls;
        this.delegate = registration.configure(CircuitBreakerConfig.from(config)
                .recordExceptions()
                .recordException(exception -> CLASSIFIED.get() || recorded.test(exception))
                .ignoreExceptions()
                .ignoreException(exception -> !CLASSIFIED.get() && ignored.test(exception))
                // Resilience4j calls this once at each opening, and offers no other way to learn a backed-off wait.
                .waitIntervalFunctionInOpenState(attempt -> {
                    long millis = waits.apply(attempt);
                    opening.set(new Opening(nanos.getAsLong(), TimeUnit.MILLISECONDS.toNanos(millis)));
                    return millis;
                })
                .build());
    }

    void onSuccess(long nanos) {
        calls.successful().add(nanos);
        delegate.onSuccess(nanos, TimeUnit.NANOSECONDS);
    }

    void onError(long nanos, @Nullable Throwable cause) {
        calls.failed().add(nanos);
        CLASSIFIED.set(true);
        try {
            delegate.onError(nanos, TimeUnit.NANOSECONDS, cause);
        } finally {
            CLASSIFIED.set(false);
        }
    }

    /** Whether the breaker has opened since {@link #takeOpening} was last called. */
    boolean hasOpened() {
        return opening.get() != null;
    }

    @Nullable
    Opening takeOpening() {
        return opening.getAndSet(null);
    }
}
