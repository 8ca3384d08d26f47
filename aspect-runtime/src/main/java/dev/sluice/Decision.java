package dev.sluice;

import java.time.Duration;

/**
 * A limiter's answer.
 *
 * @param remaining the permits left; {@link Long#MAX_VALUE} where no limit applies
 * @param retryAfter zero if allowed; {@link CallRejectedException#NEVER} if waiting cannot help
 */
public record Decision(boolean allowed, long remaining, Duration retryAfter) {}
