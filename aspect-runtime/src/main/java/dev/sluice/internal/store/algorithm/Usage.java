package dev.sluice.internal.store.algorithm;

import dev.sluice.internal.store.Quota;
import dev.sluice.internal.store.Receipt;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What one key has used of a quota. Immutable. Every method but {@link #advance} works as of the time {@link #at}. */
public sealed interface Usage
        permits BlockableUsage, BucketUsage, FixedWindowUsage, SlidingWindowUsage, WarmUpBucketUsage {

    static Usage none(Quota quota, long now) {
        Usage usage = switch (quota.algorithm()) {
            case TOKEN_BUCKET, LEAKY_BUCKET ->
                quota.warmUp() > 0 ? WarmUpBucketUsage.cold(quota, now) : BucketUsage.empty(quota, now);
            case FIXED_WINDOW -> FixedWindowUsage.empty(quota, now);
            case SLIDING_WINDOW, DEFAULT -> SlidingWindowUsage.empty(now);
        };
        return quota.blockFor() > 0 ? new BlockableUsage(0, usage) : usage;
    }

    long at();

    /** Permits in use, which is more than the capacity after a debt or a lowered limit. */
    long used();

    /** The permits in use that calls were charged, as opposed to those that a warm-up holds back. */
    default long charged() {
        return used();
    }

    /** How much longer the key is blocked, however many permits are free. */
    default long blockedFor() {
        return 0;
    }

    /** The usage at {@code now}, or at {@link #at} if that is later: time never runs backwards. */
    Usage advance(Quota quota, long now);

    /** The time until {@code permits} of the permits in use are free again. {@code permits} must be at least 1. */
    long timeToFree(Quota quota, long permits);

    Usage take(Quota quota, long permits);

    /** Takes permits for a charge backdated by {@code age}. */
    default Usage take(Quota quota, long permits, long age) {
        return take(quota, permits);
    }

    /** Only the usage that is known to have been charged after {@code time}; null if there is none. */
    default @Nullable Usage keepAfter(Quota quota, long time) {
        return null;
    }

    /** Moves the usage's times back by {@code step}, after the clock was set back that far. */
    Usage rewind(Quota quota, long step);

    /** A bucket's {@link dev.sluice.internal.store.BucketPace} code; 0 for a window. */
    default long pace() {
        return 0;
    }

    /** The approximate size on the heap. */
    int bytes();

    /** Frees permits that are in use, newest first. */
    Usage release(Quota quota, long permits);

    /** Frees as much of one charge as is possible without letting the key exceed its rate. */
    Usage refund(Quota quota, long cost, Receipt.Position receipt);

    /** When the newest {@code permits} in use were charged, oldest first; empty if the algorithm does not record it. */
    default List<Entry> newest(long permits) {
        return List.of();
    }

    record Entry(long at, long permits) {}

    /** The receipt of the charge that led to this usage. */
    default Receipt receipt() {
        return new Receipt.Position(at(), 0);
    }

    /** The time until nothing is in use, after which a store may forget the usage. */
    default long timeToIdle(Quota quota) {
        long used = used();
        return used == 0 ? 0 : timeToFree(quota, used);
    }

    /** The time until the key has its whole quota again. */
    default long timeToReset(Quota quota) {
        return charged() == 0 ? 0 : timeToFree(quota, used());
    }
}
