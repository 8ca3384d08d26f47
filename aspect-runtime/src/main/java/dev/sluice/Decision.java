package dev.sluice;

import java.time.Duration;

/**
 * The result of a {@link Limiter} operation, with all that a usage page shows.
 *
 * @param allowed whether the call is within the limit
 * @param remaining the permits left; {@link Long#MAX_VALUE} if no limit applies
 * @param retryAfter the time to wait: zero if allowed, {@link CallRejectedException#NEVER} if waiting cannot help
 * @param limit the key's quota after tiers and overrides, which is a bucket's burst; {@link Long#MAX_VALUE} if none
 * @param used the permits in use, which is more than the limit if the key is in debt
 * @param resetAfter the time until the key has its whole quota again, or until its fixed window ends
 */
public record Decision(
        boolean allowed, long remaining, Duration retryAfter, long limit, long used, Duration resetAfter) {

    /** A decision with no usage, as a stub of a {@link Limiter} may return. */
    public Decision(boolean allowed, long remaining, Duration retryAfter) {
        this(allowed, remaining, retryAfter, remaining, 0, Duration.ZERO);
    }
}
