package dev.sluice.internal.store.algorithm;

import dev.sluice.internal.store.Quota;
import dev.sluice.internal.store.Receipt;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Wraps another usage. Once the quota is used up, it refuses every call up to the time {@code until}. */
public record BlockableUsage(long until, Usage usage) implements Usage {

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
    public BlockableUsage advance(Quota quota, long now) {
        return new BlockableUsage(until, usage.advance(quota, now));
    }

    @Override
    public long timeToFree(Quota quota, long permits) {
        return usage.timeToFree(quota, permits);
    }

    @Override
    public long timeToReset(Quota quota) {
        return usage.timeToReset(quota);
    }

    @Override
    public BlockableUsage take(Quota quota, long permits) {
        return take(quota, permits, 0);
    }

    @Override
    public BlockableUsage take(Quota quota, long permits, long age) {
        Usage after = usage.take(quota, permits, age);
        return new BlockableUsage(
                after.used() >= quota.capacity() ? Math.max(until, at() - age + quota.blockFor()) : until, after);
    }

    @Override
    public @Nullable BlockableUsage keepAfter(Quota quota, long time) {
        if (until - quota.blockFor() > time) {
            return this;
        }
        Usage rest = usage.keepAfter(quota, time);
        return rest == null ? null : new BlockableUsage(0, rest);
    }

    @Override
    public BlockableUsage rewind(Quota quota, long step) {
        return new BlockableUsage(Math.max(0, until - step), usage.rewind(quota, step));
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
    public List<Entry> newest(long permits) {
        return usage.newest(permits);
    }

    @Override
    public BlockableUsage release(Quota quota, long permits) {
        return new BlockableUsage(until, usage.release(quota, permits));
    }

    @Override
    public BlockableUsage refund(Quota quota, long cost, Receipt.Position receipt) {
        return new BlockableUsage(until, usage.refund(quota, cost, receipt));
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
