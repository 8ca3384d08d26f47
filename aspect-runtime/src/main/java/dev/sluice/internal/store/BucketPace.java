package dev.sluice.internal.store;

/**
 * Encodes a bucket's pace, the time to drain one permit, for storing with its usage. A slower pace has a larger code.
 *
 * <p>A code is {@link #UNKNOWN} plus the exponent and the first 32 mantissa bits of that time as a double. It is a
 * whole number of this size because the stored format {@code v1} first had a debt in this field: an older release that
 * reads the code as a debt accepts it, and keeps all the usage.
 */
public final class BucketPace {
    /** For usage that was stored without a pace, which drains at the rate of whichever quota reads it. */
    public static final long UNKNOWN = 1L << 41;

    /** A warm-up bucket's code is a multiple of this, which leaves the low bits free to store its reserve. */
    public static final long WARMING_STEP = 1L << 20;

    private static final int DROPPED_BITS = 20;
    private static final long FASTEST = Double.doubleToLongBits(0x1p-32);

    private BucketPace() {}

    /** Rounded to the slower side, so that it never frees a permit early. */
    static long of(Rate rate) {
        long bits = Double.doubleToLongBits((double) rate.period() / Math.max(1, rate.count()));
        return UNKNOWN + ((bits - FASTEST + (1L << DROPPED_BITS) - 1) >> DROPPED_BITS);
    }

    static long ofWarming(Rate rate) {
        return (of(rate) + WARMING_STEP - 1) / WARMING_STEP * WARMING_STEP;
    }

    public static double micros(long code) {
        return Double.longBitsToDouble(((code - UNKNOWN) << DROPPED_BITS) + FASTEST);
    }
}
