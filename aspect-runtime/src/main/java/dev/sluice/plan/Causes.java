package dev.sluice.plan;

import dev.sluice.CapacityExceededException;
import dev.sluice.MissingKeyException;
import dev.sluice.RateLimitExceededException;
import java.util.stream.Stream;

/** The exceptions that a fallback can be called for. */
public enum Causes {
    OF_A_LIMIT("a limit's fallback answers only its refusals; take RateLimitExceededException or Throwable"),
    OF_A_BREAKER("a breaker's fallback answers no limit's refusal; name it in @RateLimited, or take Throwable");

    private final String advice;

    Causes(String advice) {
        this.advice = advice;
    }

    /** Whether a parameter of this type could receive one. */
    public boolean canReach(Class<?> parameter) {
        return switch (this) {
            case OF_A_LIMIT ->
                Stream.of(RateLimitExceededException.class, MissingKeyException.class, CapacityExceededException.class)
                        .anyMatch(parameter::isAssignableFrom);
            case OF_A_BREAKER ->
                parameter != RateLimitExceededException.class && parameter != MissingKeyException.class;
        };
    }

    /** What to tell the author of a fallback that none can reach. */
    public String advice() {
        return advice;
    }
}
