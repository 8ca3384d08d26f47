package dev.sluice.annotation;

/** How a limit of N calls per period W counts them. Each guarantee applies to the times at which calls are charged. */
public enum Algorithm {
    /**
     * Uses the algorithm set in properties. If there is none, {@code burst} or {@code warmUp} selects the token bucket,
     * {@code zone} or {@code cycleStart} selects the fixed window, and otherwise the sliding window applies.
     */
    DEFAULT,

    /** At most N calls in any span of W. Exact for N up to 100; above that, a permit may come back up to W/100 late. */
    SLIDING_WINDOW,

    /** Starts full and refills continuously: at most {@code burst + N·t/W} calls in any span of time t. */
    TOKEN_BUCKET,

    /** At most N calls in each window. Windows are aligned to the clock: a window of one hour starts on the hour. */
    FIXED_WINDOW,

    /** Delays calls so that they run W/N apart. Rejects a call if {@code burst} calls are already in the bucket. */
    LEAKY_BUCKET
}
