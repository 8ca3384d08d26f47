package dev.sluice.algorithm;

import dev.sluice.store.Calendar;
import dev.sluice.store.Quota;
import dev.sluice.store.Receipt;

/**
 * A count that starts again when its window ends.
 *
 * @param since when this count began, before which a charge is no longer part of it
 */
public record FixedWindow(long at, long used, long since, long end) implements Usage {

    static FixedWindow empty(Quota quota, long now) {
        Calendar calendar = quota.calendar();
        return new FixedWindow(
                now,
                0,
                now,
                calendar != null ? calendar.around(now).end() : now - now % quota.period() + quota.period());
    }

    @Override
    public FixedWindow advance(Quota quota, long now) {
        return now >= end ? empty(quota, now) : now <= at ? this : new FixedWindow(now, used, since, end);
    }

    @Override
    public long timeToFree(Quota quota, long permits) {
        return end - at;
    }

    @Override
    public FixedWindow take(Quota quota, long permits) {
        return new FixedWindow(at, used + permits, since, end);
    }

    @Override
    public FixedWindow release(Quota quota, long permits) {
        return take(quota, -permits);
    }

    @Override
    public FixedWindow refund(Quota quota, long cost, Receipt.Position receipt) {
        return receipt.at() < since ? this : release(quota, Math.min(cost, used));
    }

    /** The end moves by whole periods only, so that it stays on a boundary and no window is granted twice. */
    @Override
    public FixedWindow rewind(Quota quota, long step) {
        return new FixedWindow(at - step, used, since - step, end - (step - step % quota.period()));
    }

    @Override
    public int bytes() {
        return 48;
    }
}
