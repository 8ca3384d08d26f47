package dev.sluice.internal.config.settings;

/** Which headers tell clients about their quota. */
public enum HeaderStyle {
    /** The headers of IETF and of X_RATELIMIT. */
    BOTH,
    /** RateLimit and RateLimit-Policy. */
    IETF,
    /** X-RateLimit-Limit, -Remaining and -Reset. */
    X_RATELIMIT,
    /** None but Retry-After. */
    NONE
}
