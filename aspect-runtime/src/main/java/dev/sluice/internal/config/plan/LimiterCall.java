package dev.sluice.internal.config.plan;

import java.time.LocalDate;
import org.jspecify.annotations.Nullable;

/** The arguments of one call to a {@link dev.sluice.Limiter}. */
public record LimiterCall(
        String key,
        long cost,
        @Nullable String tier,
        @Nullable LocalDate cycleStart) {}
