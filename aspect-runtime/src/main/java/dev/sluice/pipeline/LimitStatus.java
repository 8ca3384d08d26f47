package dev.sluice.pipeline;

import dev.sluice.store.Quota;
import dev.sluice.store.Standing;

/**
 * Where a call stands with one limit.
 *
 * @param quota the one that applied, after tiers and overrides
 * @param counted false if the call was refused at no cost, or has been refunded
 */
public record LimitStatus(Limit<?> limit, Quota quota, Standing standing, boolean counted) {}
