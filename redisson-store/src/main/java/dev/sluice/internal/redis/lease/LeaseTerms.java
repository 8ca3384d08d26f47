package dev.sluice.internal.redis.lease;

import dev.sluice.annotation.Algorithm;
import dev.sluice.internal.store.Quota;

/** Which quotas are leased, for how long, and how a lease is charged so that spending it late breaks no promise. */
public final class LeaseTerms {

    private static final long LARGEST_UNLEASED = 100;
    private static final long SHORTEST_MILLIS = 4;
    private static final long LONGEST_MILLIS = 50;

    private LeaseTerms() {}

    /** False if the quota is small, or needs each call's own moment or exact count. */
    public static boolean isLeasable(Quota quota) {
        return Math.min(quota.count(), quota.capacity()) > LARGEST_UNLEASED
                && quota.isPlain()
                && quota.warmUp() == 0
                && millis(quota) >= SHORTEST_MILLIS;
    }

    /** How long a lease may be spent: at most a fortieth of the period, and of the time in which a bucket refills. */
    static long millis(Quota quota) {
        double refill = quota.period() * Math.min(1, (double) quota.capacity() / quota.count());
        return Math.min(LONGEST_MILLIS, (long) (refill / 40_000));
    }

    static long mostPermits(Quota quota) {
        return quota.capacity() / 16;
    }

    /** False if a lease could pay for only a few such calls. */
    static boolean isWorthLeasing(Quota quota, long cost) {
        return cost <= mostPermits(quota) / 4;
    }

    /** What a bucket refills during a lease. The lease is charged that too, so that its own permits do not refill. */
    static long padding(Quota quota) {
        return quota.isBucket() ? (long) Math.ceil(1000.0 * millis(quota) * quota.count() / quota.period()) : 0;
    }

    /** A sliding window dates a lease's permits at its end, so that none is freed within a period of being spent. */
    static long datedAhead(Quota quota) {
        return quota.algorithm() == Algorithm.SLIDING_WINDOW ? 1000 * millis(quota) : 0;
    }

    /** How long a lease may be spent whose balance has this {@code fullReset}. It ends with its fixed window. */
    static long spendableMillis(Quota quota, long fullReset) {
        return quota.algorithm() == Algorithm.FIXED_WINDOW ? Math.min(millis(quota), fullReset / 1000) : millis(quota);
    }
}
