package dev.sluice.internal.engine.pipeline;

import dev.sluice.internal.store.Balance;
import dev.sluice.internal.store.Quota;

/**
 * Where a call stands with one limit.
 *
 * @param quota the one that applied, after tiers and overrides
 * @param counted false if the call was refused at no cost, or has been refunded
 */
public record LimitStatus(Limit<?> limit, Quota quota, Balance balance, boolean counted) {}
