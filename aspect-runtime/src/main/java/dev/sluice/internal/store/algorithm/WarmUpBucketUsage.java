package dev.sluice.internal.store.algorithm;

import dev.sluice.internal.store.BucketPace;
import dev.sluice.internal.store.Quota;
import dev.sluice.internal.store.Receipt;

/**
 * A token bucket that has a third of its size and rate when cold. It warms while it has tokens to refill, and cools as
 * fast while it has none, so only steady use keeps it warm.
 *
 * <p>The bucket inside lives on a slower clock, which gathers pace with the warmth. So its arithmetic stays exact.
 *
 * <p>The cold holds part of the capacity in reserve, and the bucket counts that as used. Warming lets it refill, after
 * the caller's usage. It is recorded so that another rate can tell the two apart, and put its own reserve in its place.
 *
 * @param warmth from 0 to the warm-up time
 * @param reserve what the cold holds back now, and what it held back earlier that has yet to refill
 */
public record WarmUpBucketUsage(long at, long warmth, long reserve, BucketUsage bucket) implements Usage {

    /** A reserve is rounded to so many significant bits, so that it can be stored beside the {@link BucketPace}. */
    public static final int RESERVE_BITS = 16;

    static WarmUpBucketUsage cold(Quota quota, long now) {
        return of(quota, now, 0, 0, BucketUsage.empty(quota, now));
    }

    /** As it is stored: with as much of the reserve as has not refilled, and at least what the cold holds back now. */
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
    public WarmUpBucketUsage advance(Quota quota, long now) {
        long elapsed = Math.max(0, now - at);
        long full = quota.warmUp();
        long from = Math.min(warmth, full);
        boolean sameRate = bucket.pace() == quota.pace() || bucket.pace() == BucketPace.UNKNOWN;
        long heldBefore = heldBack(quota, from);
        // The same rate may come with another burst, so its reserve must still be one that this quota could have.
        long ownReserve = sameRate ? Math.max(heldBefore, Math.min(reserve, heldBack(quota, 0))) : heldBefore;
        long level =
                bucket.used() > reserve ? bucket.used() - reserve + ownReserve : Math.min(bucket.used(), ownReserve);

        // A faster rate applies from now on, so until now the recorded pace did.
        double perPermit = bucket.pace() > quota.pace()
                ? BucketPace.micros(bucket.pace())
                : (double) quota.period() / Math.max(1, quota.count());
        // Refilling is timed at the present pace, but ends once the bucket is surely full. It only moves the warmth.
        double refilling = Math.max(0, level - heldBefore) * perPermit * (3.0 * full / (full + 2.0 * from));
        long busy = (long) Math.min((double) elapsed, Math.min(refilling, level * perPermit + full));
        long warmed = Math.max(0, Math.min(full, from + busy) - (elapsed - busy));

        BucketUsage drained = bucket.withUsed(quota, level).advance(quota, bucket.at() + slowed(quota, elapsed));
        long heldAfter = heldBack(quota, warmed);
        long reserveLeft = Math.min(ownReserve, drained.used());
        if (sameRate || reserveLeft <= heldAfter) {
            return new WarmUpBucketUsage(at + elapsed, warmed, Math.max(heldAfter, reserveLeft), drained);
        }
        // Another rate sees the usage alone, on top of what the cold holds back by now.
        return new WarmUpBucketUsage(at + elapsed, warmed, heldAfter, drained.release(quota, reserveLeft - heldAfter));
    }

    /** A call waits for usage only. If it waited for the reserve too, a costly call could never warm a cold bucket. */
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
     * While the caller had no usage, it was the reserve that refilled. A new charge must not inherit that part of a permit,
     * nor an earlier tier's pace. So the bucket restarts, or the part-refilled permit is counted as usage.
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

    /** How far the slow clock moves in the next so long. */
    private long slowed(Quota quota, long elapsed) {
        return slowClock(quota, warmth + elapsed) - slowClock(quota, warmth);
    }

    private static long slowClock(Quota quota, long warmth) {
        long ramp = Math.min(warmth, quota.warmUp());
        return (long) (ramp / 3.0 * (1 + (double) ramp / quota.warmUp())) + warmth - ramp;
    }
}
