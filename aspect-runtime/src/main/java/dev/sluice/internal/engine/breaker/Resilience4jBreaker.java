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
 * Sluice's side of a Resilience4j breaker. The breaker's exception predicates apply to its other users, but not to a
 * failure that Sluice has judged already, such as a 503 where only {@code IOException} is recorded.
 */
final class Resilience4jBreaker {

    /** Set during Sluice's call of {@code onError}. A marker exception would show in the breaker's events. */
    private static final ThreadLocal<Boolean> CLASSIFIED = ThreadLocal.withInitial(() -> false);

    /** When it opened and for how long, in nanoseconds. */
    record Opening(long since, long duration) {}

    final CircuitBreaker delegate;
    final CallCounts calls;
    private final AtomicReference<@Nullable Opening> opening = new AtomicReference<>();

    Resilience4jBreaker(
            Resilience4jRegistration registration, CircuitBreakerConfig config, CallCounts calls, LongSupplier nanos) {
        Predicate<Throwable> recorded = config.getRecordExceptionPredicate();
        Predicate<Throwable> ignored = config.getIgnoreExceptionPredicate();
        IntervalFunction waits = config.getWaitIntervalFunctionInOpenState();
        this.calls = calls;
        this.delegate = registration.configure(CircuitBreakerConfig.from(config)
                .recordExceptions()
                .recordException(exception -> CLASSIFIED.get() || recorded.test(exception))
                .ignoreExceptions()
                .ignoreException(exception -> !CLASSIFIED.get() && ignored.test(exception))
                // It is asked once at each opening, and nothing else tells the wait after a back-off.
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

    /** Whether it has opened since {@link #takeOpening} was last called. */
    boolean hasOpened() {
        return opening.get() != null;
    }

    @Nullable
    Opening takeOpening() {
        return opening.getAndSet(null);
    }
}
