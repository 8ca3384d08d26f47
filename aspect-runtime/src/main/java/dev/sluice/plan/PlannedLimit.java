package dev.sluice.plan;

import dev.sluice.pipeline.Guard;
import dev.sluice.pipeline.Tally;
import dev.sluice.settings.Source;
import java.util.Map;

/**
 * One limit of a plan.
 *
 * @param forCode how plain code uses it
 */
public record PlannedLimit(
        Rule rule, TierTable tiers, Map<String, Source> tierSources, Tally tally, Guard<LimiterCall> forCode) {}
