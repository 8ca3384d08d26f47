package dev.sluice.internal.config.plan;

import dev.sluice.internal.config.settings.Source;
import dev.sluice.internal.engine.pipeline.Guard;
import dev.sluice.internal.engine.pipeline.LimitCounters;
import java.util.Map;

/**
 * One limit of a plan.
 *
 * @param forLimiter how plain code uses it
 */
public record PlannedLimit(
        NamedRule rule,
        TierTable tiers,
        Map<String, Source> tierSources,
        LimitCounters counters,
        Guard<LimiterCall> forLimiter) {}
