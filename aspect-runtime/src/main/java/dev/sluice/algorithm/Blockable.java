package dev.sluice.algorithm;

import dev.sluice.store.Quota;
import dev.sluice.store.Receipt;

/**
 * Usage that refuses everything for a while once its quota is used up.
 *
 * @param until when the block ends
 */
public record Blockable(long until, Usage usage) implements Usage {

    @Override
    public long at() {
        return usage.at();
    }

    @Override
    public long used() {
        return usage.used();
    }

    @Override
    public long blockedFor() {
        return Math.max(0, until - at());
    }

    @Override
    public Blockable advance(Quota quota, long now) {
        return new Blockable(until, usage.advance(quota, now));
    }

    @Override
    public long timeToFree(Quota quota, long permits) {
        return usage.timeToFree(quota, permits);
    }

    @Override
    public Blockable take(Quota quota, long permits) {
        Usage after = usage.take(quota, permits);
        return new Blockable(after.used() >= quota.capacity() ? at() + quota.blockFor() : until, after);
    }

    @Override
    public Blockable release(Quota quota, long permits) {
        return new Blockable(until, usage.release(quota, permits));
    }

    @Override
    public Blockable refund(Quota quota, long cost, Receipt receipt) {
        return new Blockable(until, usage.refund(quota, cost, receipt));
    }

    @Override
    public Receipt receipt() {
        return usage.receipt();
    }

    @Override
    public long timeToIdle(Quota quota) {
        return Math.max(blockedFor(), usage.timeToIdle(quota));
    }
}
