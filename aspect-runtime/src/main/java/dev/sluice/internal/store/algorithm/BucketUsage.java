package dev.sluice.internal.store.algorithm;

import dev.sluice.internal.store.BucketPace;
import dev.sluice.internal.store.Micros;
import dev.sluice.internal.store.Quota;
import dev.sluice.internal.store.Receipt;

/**
 * The usage of a token or leaky bucket, which drains at a steady rate. A leaky bucket's call also waits until the
 * usage before it has drained.
 *
 * <p>Draining is counted in whole permits plus a remainder in 1/period of a permit, so nothing drifts. The remainder is
 * kept as a fraction, which converts back without loss and still means the same after the period changes.
 *
 * <p>Tiers, overrides and changed settings read one bucket with different rates, and none of them may lose its usage.
 * So the bucket records the pace at which it drains. A faster rate replaces that pace at its first call. Under a slower
 * rate, usage above the capacity drains at the recorded pace and the rest at the slower one, which is recorded once a
 * charge fits.
 *
 * @param fraction how much of the oldest permit in use has drained
 * @param pace a {@link BucketPace} code
 * @param taken permits charged after {@code since}, modulo 2^52; shows a refund how many were charged after its own
 * @param since when the bucket was last empty
 */
public record BucketUsage(long at, long used, double fraction, long pace, long taken, long since) implements Usage {
    private static final long WRAP = 1L << 52;

    static BucketUsage empty(Quota quota, long now) {
        return new BucketUsage(now, 0, 0, quota.pace(), 0, now);
    }

    @Override
    public BucketUsage advance(Quota quota, long now) {
        if (pace != quota.pace()) {
            return advanceFromAnotherPace(quota, Math.max(now, at));
        }
        long progress = progress(quota);
        return now <= at && fraction == (double) progress / quota.period()
                ? this
                : drain(quota, Math.max(now, at), Math.max(0, now - at), used, progress);
    }

    private BucketUsage advanceFromAnotherPace(Quota quota, long time) {
        long elapsed = time - at;
        long atOldPace = permitsAtOldPace(quota);
        if (atOldPace == 0) {
            return drain(quota, time, elapsed, used, progress(quota));
        }
        long needed = timeAtPace(atOldPace);
        if (elapsed >= needed) {
            return drain(quota, time, elapsed - needed, used - atOldPace, 0);
        }
        double drained = fraction + elapsed / BucketPace.micros(pace);
        long whole = Math.min((long) drained, atOldPace - 1);
        return level(
                quota,
                time,
                used - whole,
                Math.min((long) ((drained - whole) * quota.period()), quota.period() - 1),
                taken);
    }

    private BucketUsage drain(Quota quota, long time, long elapsed, long from, long progress) {
        MultiplyDivide drained = MultiplyDivide.of(elapsed, quota.count(), progress, quota.period());
        return level(quota, time, from - drained.quotient(), drained.remainder(), taken);
    }

    /** How many of the permits in use drain at the recorded pace, given that the quota's pace differs. */
    private long permitsAtOldPace(Quota quota) {
        if (pace == BucketPace.UNKNOWN) {
            return 0;
        }
        return pace > quota.pace() ? used : Math.max(0, used - quota.capacity());
    }

    private long timeAtPace(long permits) {
        return (long) Math.min(Math.ceil((permits - fraction) * BucketPace.micros(pace)), 2.0 * Micros.CENTURY);
    }

    @Override
    public long timeToFree(Quota quota, long permits) {
        long atOldPace = pace == quota.pace() ? 0 : Math.min(permits, permitsAtOldPace(quota));
        if (atOldPace == 0) {
            return timeAtRate(quota, permits, progress(quota));
        }
        return timeAtPace(atOldPace) + (atOldPace < permits ? timeAtRate(quota, permits - atOldPace, 0) : 0);
    }

    private static long timeAtRate(Quota quota, long permits, long progress) {
        return MultiplyDivide.of(
                        permits - 1, quota.period(), quota.period() - progress + quota.count() - 1, quota.count())
                .quotient();
    }

    @Override
    public BucketUsage take(Quota quota, long permits) {
        long level = used + permits;
        return new BucketUsage(
                at, level, fraction, level <= quota.capacity() ? quota.pace() : pace, (taken + permits) % WRAP, since);
    }

    BucketUsage withUsed(Quota quota, long level) {
        return level == 0 ? empty(quota, at) : new BucketUsage(at, level, fraction, pace, taken, since);
    }

    /** Adopts the quota's pace, and discards the partly drained fraction of a permit. */
    BucketUsage restart(Quota quota) {
        return new BucketUsage(at, used, 0, quota.pace(), taken, since);
    }

    @Override
    public BucketUsage rewind(Quota quota, long step) {
        return new BucketUsage(at - step, used, fraction, pace, taken, since - step);
    }

    @Override
    public int bytes() {
        return 64;
    }

    @Override
    public BucketUsage release(Quota quota, long permits) {
        return level(quota, at, used - permits, progress(quota), taken);
    }

    @Override
    public BucketUsage refund(Quota quota, long cost, Receipt.Position receipt) {
        if (receipt.at() < since || receipt.at() > at) {
            return this;
        }
        long later = Math.floorMod(taken - receipt.mark(), WRAP);
        if (quota.delaysCalls()) {
            return later > 0 ? this : level(quota, at, used - cost, progress(quota), Math.floorMod(taken - cost, WRAP));
        }
        if (used - cost > later) {
            return release(quota, cost);
        }
        // The charge's tokens may have begun to refill. Two levels of usage are safe: the later charges alone, and the
        // current level minus the part of the cost that cannot have refilled yet. Take the lower.
        MultiplyDivide drained = MultiplyDivide.of(at - receipt.at(), quota.count(), 0, quota.period());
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
        return new Receipt.Position(at, taken);
    }

    private long progress(Quota quota) {
        return Math.min((long) (fraction * quota.period() + 0.5), quota.period() - 1);
    }

    private BucketUsage level(Quota quota, long time, long level, long progress, long count) {
        if (level <= 0) {
            return empty(quota, time);
        }
        return new BucketUsage(
                time, level, (double) progress / quota.period(), Math.min(pace, quota.pace()), count, since);
    }
}
