package dev.sluice.pipeline;

import dev.sluice.breaker.Breaker;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** One use of a breaker. */
public record Protection(
        Breaker breaker,
        FailureRule failures,
        @Nullable Duration timeout,
        @Nullable String fallback) {}
