package dev.sluice.pipeline;

import dev.sluice.breaker.Breaker;
import java.time.Duration;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One use of a breaker.
 *
 * @param answered whether the fallback answers an exception of this type
 */
public record Protection(
        Breaker breaker,
        FailureRule failures,
        @Nullable Duration timeout,
        @Nullable String fallback,
        Predicate<Class<?>> answered) {}
