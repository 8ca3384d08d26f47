package dev.sluice;

import java.time.Duration;

/**
 * The result of a {@link Limiter} operation.
 *
 * @param allowed whether the call is within the limit
 * @param remaining the permits left; {@link Long#MAX_VALUE} if no limit applies
 * @param retryAfter the time to wait: zero if allowed, {@link CallRejectedException#NEVER} if waiting cannot help
 */
public record Decision(boolean allowed, long remaining, Duration retryAfter) {}
