package dev.sluice.algorithm;

import dev.sluice.store.Quota;
import dev.sluice.store.Receipt;

/**
 * A token bucket that starts at a third of its size and rate, and goes cold again when it is not charged for as long
 * as it takes to warm up.
 *
 * <p>The bucket inside lives on a slower clock, which gathers pace with the warmth. So its arithmetic stays exact.
 *
 * @param warmth how long it has been in use, up to the warm-up time; or {@link #COLD}
 */
public record WarmingBucket(long at, long warmth, Bucket bucket, long used) implements Usage {

    private static final long COLD = -1;

    static WarmingBucket cold(Quota quota, long now) {
        return of(quota, now, COLD, Bucket.empty(now));
    }

    /** While it is cold, two thirds of the capacity count as used. */
    public static WarmingBucket of(Quota quota, long at, long warmth, Bucket bucket) {
        long reserve = warmth == COLD ? quota.capacity() * 2 / 3 : 0;
        return new WarmingBucket(at, warmth, bucket, Math.max(reserve, bucket.used()));
    }

    @Override
    public WarmingBucket advance(Quota quota, long now) {
        long elapsed = Math.max(0, now - at);
        boolean cold = warmth == COLD || elapsed >= quota.warmUp();
        Bucket drained = bucket.advance(quota, bucket.at() + slowed(quota, elapsed));
        return of(quota, at + elapsed, cold ? COLD : Math.min(quota.warmUp(), warmth + elapsed), drained);
    }

    /** The reserve keeps nobody waiting, or a call that costs more than a third could never warm it. */
    @Override
    public long timeToFree(Quota quota, long permits) {
        long held = permits - (used - bucket.used());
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

    @Override
    public WarmingBucket take(Quota quota, long permits) {
        return of(quota, at, Math.max(0, warmth), bucket.take(quota, used - bucket.used() + permits));
    }

    @Override
    public WarmingBucket release(Quota quota, long permits) {
        return of(quota, at, warmth, bucket.release(quota, permits));
    }

    @Override
    public WarmingBucket refund(Quota quota, long cost, Receipt receipt) {
        return of(quota, at, warmth, bucket.refund(quota, cost, receipt));
    }

    @Override
    public Receipt receipt() {
        return bucket.receipt();
    }

    @Override
    public long timeToIdle(Quota quota) {
        return quota.warmUp() + bucket.timeToIdle(quota);
    }

    /** How far the slow clock moves in the next so long. */
    private long slowed(Quota quota, long elapsed) {
        long from = Math.max(0, warmth);
        return slowClock(quota, from + elapsed) - slowClock(quota, from);
    }

    private static long slowClock(Quota quota, long warmth) {
        long ramp = Math.min(warmth, quota.warmUp());
        return (long) (ramp / 3.0 * (1 + (double) ramp / quota.warmUp())) + warmth - ramp;
    }
}
