package dev.sluice.internal.store.algorithm;

import dev.sluice.internal.store.BucketPace;
import dev.sluice.internal.store.Quota;
import dev.sluice.internal.store.Receipt;

/**
 * A token bucket that has a third of its size and rate when cold. It warms while it has tokens to refill, and cools as
 * fast while it has none, so only steady use keeps it warm.
 *
 * <p>To lower the rate, the inner bucket runs on a slow clock that speeds up with warmth, so its arithmetic is exact.
 *
 * <p>To lower the size, part of the capacity is a <em>reserve</em>, which the inner bucket counts as used. Warming lets
 * it refill, after the key's real usage. It is recorded so that a quota with another rate can swap in its own reserve.
 *
 * @param warmth from 0 (cold) to the warm-up time
 * @param reserve the permits held back at this warmth, plus those held back earlier that have yet to refill
 */
public record WarmUpBucketUsage(long at, long warmth, long reserve, BucketUsage bucket) implements Usage {

    /** The significant bits that a reserve is rounded to, so that it can be stored beside the {@link BucketPace}. */
    public static final int RESERVE_BITS = 16;

    static WarmUpBucketUsage cold(Quota quota, long now) {
        return of(quota, now, 0, 0, BucketUsage.empty(quota, now));
    }

    /** Normalises the reserve for storage: the part not yet refilled, but at least what this warmth holds back. */
    public static WarmUpBucketUsage of(Quota quota, long at, long warmth, long reserve, BucketUsage bucket) {
        long left = Math.min(reserve, bucket.used());
        return new WarmUpBucketUsage(
                at, warmth, Math.max(heldBack(quota, warmth), left - left % roundingStep(left)), bucket);
    }

    private static long heldBack(Quota quota, long warmth) {
        long twoThirds = quota.capacity() * 2 / 3;
        long exact = (long) (twoThirds * (1 - (double) Math.min(warmth, quota.warmUp()) / quota.warmUp()));
        long step = roundingStep(exact);
        return (exact + step - 1) / step * step;
    }

    private static long roundingStep(long reserve) {
        return Math.max(1, Long.highestOneBit(reserve) >> (RESERVE_BITS - 1));
    }

    @Override
    public long used() {
        return Math.max(reserve, bucket.used());
    }

    @Override
    public long charged() {
        return used() - reserve;
    }

    @Override
    public WarmUpBucketUsage advance(Quota quota, long now) {
        long elapsed = Math.max(0, now - at);
        long full = quota.warmUp();
        long from = Math.min(warmth, full);
        boolean sameRate = bucket.pace() == quota.pace() || bucket.pace() == BucketPace.UNKNOWN;
        long heldBefore = heldBack(quota, from);
        // The burst can change while the rate stays, so keep the reserve within what this quota could hold back.
        long ownReserve = sameRate ? Math.max(heldBefore, Math.min(reserve, heldBack(quota, 0))) : heldBefore;
        long level =
                bucket.used() > reserve ? bucket.used() - reserve + ownReserve : Math.min(bucket.used(), ownReserve);

        // A faster rate applies from now on, so until now the recorded pace did.
        double perPermit = bucket.pace() > quota.pace()
                ? BucketPace.micros(bucket.pace())
                : (double) quota.period() / Math.max(1, quota.count());
        // Estimate the time spent refilling from the present pace, capped by an upper bound. It only affects warmth.
        double refilling = Math.max(0, level - heldBefore) * perPermit * (3.0 * full / (full + 2.0 * from));
        long busy = (long) Math.min((double) elapsed, Math.min(refilling, level * perPermit + full));
        long warmed = Math.max(0, Math.min(full, from + busy) - (elapsed - busy));

        BucketUsage drained = bucket.withUsed(quota, level).advance(quota, bucket.at() + slowed(quota, elapsed));
        long heldAfter = heldBack(quota, warmed);
        long reserveLeft = Math.min(ownReserve, drained.used());
        if (sameRate || reserveLeft <= heldAfter) {
            return new WarmUpBucketUsage(at + elapsed, warmed, Math.max(heldAfter, reserveLeft), drained);
        }
        // A quota with another rate sees only the real usage, on top of the reserve for the current warmth.
        return new WarmUpBucketUsage(at + elapsed, warmed, heldAfter, drained.release(quota, reserveLeft - heldAfter));
    }

    /** Counts only real usage. If a call waited for the reserve too, a costly call could never warm a cold bucket. */
    @Override
    public long timeToFree(Quota quota, long permits) {
        long held = Math.min(permits, bucket.used() - reserve);
        long needed = held > 0 ? bucket.timeToFree(quota, held) : 0;
        long low = needed;
        long high = warmth >= quota.warmUp() || needed == 0 ? needed : needed + quota.warmUp();
        while (low < high) {
            long middle = (low + high) >>> 1;
            if (slowed(quota, middle) >= needed) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        return low;
    }

    /**
     * While the key had no real usage, what refilled was the reserve. A new charge must not inherit that fraction of a
     * permit, nor an earlier tier's pace. So the bucket restarts, or the partly refilled permit is counted as usage.
     */
    @Override
    public WarmUpBucketUsage take(Quota quota, long permits) {
        if (bucket.used() <= heldBack(quota, warmth)) {
            return of(quota, at, warmth, reserve, bucket.restart(quota).take(quota, reserve - bucket.used() + permits));
        }
        long kept = bucket.used() == reserve && bucket.fraction() > 0 ? reserve - 1 : reserve;
        return of(quota, at, warmth, kept, bucket.take(quota, permits));
    }

    @Override
    public WarmUpBucketUsage release(Quota quota, long permits) {
        return of(quota, at, warmth, reserve, bucket.release(quota, permits));
    }

    @Override
    public WarmUpBucketUsage refund(Quota quota, long cost, Receipt.Position receipt) {
        return of(quota, at, warmth, reserve, bucket.refund(quota, cost, receipt));
    }

    @Override
    public Receipt receipt() {
        return bucket.receipt();
    }

    @Override
    public long timeToIdle(Quota quota) {
        return 2 * quota.warmUp() + bucket.timeToIdle(quota);
    }

    @Override
    public WarmUpBucketUsage rewind(Quota quota, long step) {
        return new WarmUpBucketUsage(at - step, warmth, reserve, bucket.rewind(quota, step));
    }

    @Override
    public long pace() {
        return bucket.pace();
    }

    @Override
    public int bytes() {
        return 40 + bucket.bytes();
    }

    /** How far the inner bucket's slow clock moves during the next {@code elapsed} of real time. */
    private long slowed(Quota quota, long elapsed) {
        return slowClock(quota, warmth + elapsed) - slowClock(quota, warmth);
    }

    private static long slowClock(Quota quota, long warmth) {
        long ramp = Math.min(warmth, quota.warmUp());
        return (long) (ramp / 3.0 * (1 + (double) ramp / quota.warmUp())) + warmth - ramp;
    }
}
