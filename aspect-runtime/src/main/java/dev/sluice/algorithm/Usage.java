package dev.sluice.algorithm;

import dev.sluice.store.Quota;
import dev.sluice.store.Receipt;

/** What one account has used. Immutable; apart from {@link #advance}, every method speaks of the moment {@link #at}. */
public sealed interface Usage permits Blockable, Bucket, FixedWindow, SlidingLog, WarmingBucket {

    static Usage none(Quota quota, long now) {
        Usage usage = switch (quota.algorithm()) {
            case TOKEN_BUCKET, LEAKY_BUCKET -> quota.warmUp() > 0 ? WarmingBucket.cold(quota, now) : Bucket.empty(now);
            case FIXED_WINDOW -> FixedWindow.empty(quota, now);
            case SLIDING_WINDOW, DEFAULT -> SlidingLog.empty(now);
        };
        return quota.blockFor() > 0 ? new Blockable(0, usage) : usage;
    }

    long at();

    /** Permits in use, which is more than the capacity after a debt or a lowered limit. */
    long used();

    /** How much longer every call is refused, whatever is in use. */
    default long blockedFor() {
        return 0;
    }

    /** The usage at {@code now}, or at its own time if that is later: time never runs backwards. */
    Usage advance(Quota quota, long now);

    /** The time until so many of the permits in use, at least one, are free again. */
    long timeToFree(Quota quota, long permits);

    Usage take(Quota quota, long permits);

    /** Frees so many of the permits in use, newest first. */
    Usage release(Quota quota, long permits);

    /** Frees as much of one charge as it can without loosening the algorithm's promise. */
    Usage refund(Quota quota, long cost, Receipt receipt);

    /** The receipt of the charge that led to this usage. */
    default Receipt receipt() {
        return new Receipt(at(), 0, false);
    }

    /** The time until nothing is in use, after which a store may forget it. */
    default long timeToIdle(Quota quota) {
        return used() == 0 ? 0 : timeToFree(quota, used());
    }
}
