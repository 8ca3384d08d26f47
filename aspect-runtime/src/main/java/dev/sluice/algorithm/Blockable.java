package dev.sluice.algorithm;

import dev.sluice.store.Quota;
import dev.sluice.store.Receipt;
import java.util.List;
import org.jspecify.annotations.Nullable;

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
        return take(quota, permits, 0);
    }

    @Override
    public Blockable take(Quota quota, long permits, long age) {
        Usage after = usage.take(quota, permits, age);
        return new Blockable(
                after.used() >= quota.capacity() ? Math.max(until, at() - age + quota.blockFor()) : until, after);
    }

    @Override
    public @Nullable Blockable keepAfter(Quota quota, long time) {
        if (until - quota.blockFor() > time) {
            return this;
        }
        Usage rest = usage.keepAfter(quota, time);
        return rest == null ? null : new Blockable(0, rest);
    }

    @Override
    public Blockable rewind(Quota quota, long step) {
        return new Blockable(Math.max(0, until - step), usage.rewind(quota, step));
    }

    @Override
    public long pace() {
        return usage.pace();
    }

    @Override
    public int bytes() {
        return 24 + usage.bytes();
    }

    @Override
    public List<Charge> newest(long permits) {
        return usage.newest(permits);
    }

    @Override
    public Blockable release(Quota quota, long permits) {
        return new Blockable(until, usage.release(quota, permits));
    }

    @Override
    public Blockable refund(Quota quota, long cost, Receipt.Position receipt) {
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
