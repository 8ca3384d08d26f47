package dev.sluice.internal.config.plan;

import dev.sluice.CallRejectedException;
import dev.sluice.CapacityExceededException;
import dev.sluice.CircuitOpenException;
import dev.sluice.MissingKeyException;
import dev.sluice.RateLimitExceededException;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The exceptions that a fallback can be called for. */
public enum FallbackCauses {
    OF_A_LIMIT("a limit's fallback answers only its refusals; take RateLimitExceededException or Throwable"),
    OF_A_BREAKER("a breaker's fallback answers no limit's refusal; name it in @RateLimited, or take Throwable");

    private final String advice;

    FallbackCauses(String advice) {
        this.advice = advice;
    }

    /**
     * Throws if a fallback could never be called, or takes a Resilience4j refusal but not Sluice's equivalent.
     *
     * @param taken the exception type that each overload of the fallback takes
     */
    public void checkHandledTypes(List<Class<?>> taken) {
        for (Class<?> type : taken) {
            // Taking both types is fine: Resilience4j may still guard an inner call.
            Class<?> counterpart = counterpartOf(type);
            if (counterpart != null && !taken.contains(counterpart) && !taken.contains(CallRejectedException.class)) {
                throw new IllegalArgumentException("it takes Resilience4j's " + type.getSimpleName()
                        + ", but Sluice throws " + counterpart.getSimpleName()
                        + "; take that, instead or in an overload");
            }
        }
        if (taken.stream().noneMatch(this::canReach)) {
            throw new IllegalArgumentException("it takes " + taken.get(0).getSimpleName() + ", but " + advice);
        }
    }

    private @Nullable Class<?> counterpartOf(Class<?> type) {
        Class<?> counterpart = switch (type.getName()) {
            case "io.github.resilience4j.ratelimiter.RequestNotPermitted" -> RateLimitExceededException.class;
            case "io.github.resilience4j.circuitbreaker.CallNotPermittedException" -> CircuitOpenException.class;
            case "io.github.resilience4j.bulkhead.BulkheadFullException" -> CapacityExceededException.class;
            default -> null;
        };
        return counterpart != null && canReach(counterpart) ? counterpart : null;
    }

    private boolean canReach(Class<?> parameter) {
        return switch (this) {
            case OF_A_LIMIT ->
                Stream.of(RateLimitExceededException.class, MissingKeyException.class, CapacityExceededException.class)
                        .anyMatch(parameter::isAssignableFrom);
            case OF_A_BREAKER ->
                parameter != RateLimitExceededException.class && parameter != MissingKeyException.class;
        };
    }
}
