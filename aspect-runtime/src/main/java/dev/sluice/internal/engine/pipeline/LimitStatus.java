package dev.sluice.internal.engine.pipeline;

import dev.sluice.internal.store.Balance;
import dev.sluice.internal.store.Quota;

/**
 * The result of checking one call against one limit.
 *
 * @param quota the quota that applied, after tiers and overrides
 * @param counted false if the call was refused at no cost
 */
public record LimitStatus(Limit<?> limit, Quota quota, Balance balance, boolean counted) {}
