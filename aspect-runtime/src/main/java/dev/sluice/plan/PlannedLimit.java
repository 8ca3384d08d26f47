package dev.sluice.plan;

import dev.sluice.pipeline.Guard;
import dev.sluice.pipeline.Tally;
import dev.sluice.pipeline.Tiers;
import dev.sluice.settings.Source;
import java.util.Map;

/**
 * One limit of a plan.
 *
 * @param forCode how plain code uses it
 */
public record PlannedLimit(Rule rule, Tiers tiers, Map<String, Source> tierSources, Tally tally, Guard forCode) {}
