package dev.sluice.annotation;

/** How a limit of N calls per period W counts. Each promise holds at the moment calls are charged. */
public enum Algorithm {
    /** The algorithm from properties; else the token bucket if a burst is given, or the sliding window. */
    DEFAULT,

    /** Never more than N in any span W. Exact while N is 100 or less; above, a permit returns at most W/100 late. */
    SLIDING_WINDOW,

    /** Starts full and refills continuously: at most {@code burst + N·t/W} in any span t. */
    TOKEN_BUCKET,

    /** At most N in each window. Windows are aligned to the clock. */
    FIXED_WINDOW,

    /** Delays each call to its turn, W/N after the last. With {@code burst} calls in the bucket, refuses the next. */
    LEAKY_BUCKET
}
