package dev.sluice.algorithm;

import dev.sluice.annotation.Algorithm;
import dev.sluice.store.Quota;
import dev.sluice.store.Receipt;

/**
 * Both buckets: usage that drains at a steady rate. A leaky bucket's calls also wait for what was there before them.
 *
 * <p>Draining is counted in whole permits plus a remainder in 1/period of a permit, so nothing drifts. The remainder is
 * kept as a fraction, which converts back without loss and still means the same after the period changes.
 *
 * @param fraction how much of the oldest permit in use has drained
 * @param debt how far beyond the capacity it was charged, which a lowered capacity does not forgive
 * @param taken permits charged after {@code since}, modulo 2^52; tells a refund how many came after it
 * @param since when it was last empty
 */
public record Bucket(long at, long used, double fraction, long debt, long taken, long since) implements Usage {

    private static final long WRAP = 1L << 52;

    static Bucket empty(long now) {
        return new Bucket(now, 0, 0, 0, 0, now);
    }

    @Override
    public Bucket advance(Quota quota, long now) {

        if (now <= at
                && debt == 0
                && used <= quota.capacity()
                && fraction == (double) progress(quota) / quota.period()) {
            return this;
        }
        long time = Math.max(now, at);
        long held = Math.min(used, Math.min(quota.capacity() + debt, quota.ceiling()));
        Division drained = Division.of(time - at, quota.count(), progress(quota), quota.period());
        return level(quota, time, held - drained.quotient(), drained.remainder(), taken);
    }

    @Override
    public long timeToFree(Quota quota, long permits) {
        long firstPermit = quota.period() - progress(quota);
        return Division.of(permits - 1, quota.period(), firstPermit + quota.count() - 1, quota.count())
                .quotient();
    }

    @Override
    public Bucket take(Quota quota, long permits) {
        return level(quota, at, used + permits, progress(quota), (taken + permits) % WRAP);
    }

    @Override
    public Bucket release(Quota quota, long permits) {
        return level(quota, at, used - permits, progress(quota), taken);
    }

    @Override
    public Bucket refund(Quota quota, long cost, Receipt receipt) {
        if (receipt.at() < since || receipt.at() > at) {
            return this;
        }
        long later = Math.floorMod(taken - receipt.mark(), WRAP);
        if (quota.algorithm() == Algorithm.LEAKY_BUCKET) {
            return later > 0 ? this : level(quota, at, used - cost, progress(quota), Math.floorMod(taken - cost, WRAP));
        }
        if (used - cost > later) {
            return release(quota, cost);
        }
        // Its tokens may have begun to refill. Two levels are safe: that of the later charges alone, and this one less
        // whatever of the cost cannot have refilled yet. Take the lower.
        Division drained = Division.of(at - receipt.at(), quota.count(), 0, quota.period());
        long level = used;
        long progress = progress(quota);
        if (drained.quotient() < cost) {
            progress -= drained.remainder();
            level += drained.quotient() - cost + (progress < 0 ? 1 : 0);
            progress = Math.floorMod(progress, quota.period());
        }
        return later < level ? level(quota, at, later, 0, taken) : level(quota, at, level, progress, taken);
    }

    @Override
    public Receipt receipt() {
        return new Receipt(at, taken, false);
    }

    private long progress(Quota quota) {
        return Math.min((long) (fraction * quota.period() + 0.5), quota.period() - 1);
    }

    private Bucket level(Quota quota, long time, long level, long progress, long count) {
        if (level <= 0) {
            return empty(time);
        }
        long owed = Math.max(0, level - quota.capacity());
        return new Bucket(time, level, (double) progress / quota.period(), owed, count, since);
    }
}
