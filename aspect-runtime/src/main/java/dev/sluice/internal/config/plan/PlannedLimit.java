package dev.sluice.internal.config.plan;

import dev.sluice.internal.config.settings.Source;
import dev.sluice.internal.engine.pipeline.Guard;
import dev.sluice.internal.engine.pipeline.LimitCounters;
import java.util.Map;

/** One limit in a plan. {@code forLimiter} is the guard through which a {@link dev.sluice.Limiter} applies it. */
public record PlannedLimit(
        NamedRule rule,
        TierTable tiers,
        Map<String, Source> tierSources,
        LimitCounters counters,
        Guard<LimiterCall> forLimiter) {}
