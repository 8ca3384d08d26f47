package dev.sluice.internal.store.algorithm;

import dev.sluice.internal.store.CalendarWindows;
import dev.sluice.internal.store.Cycle;
import dev.sluice.internal.store.Micros;
import dev.sluice.internal.store.Quota;
import dev.sluice.internal.store.Receipt;

/** A count that restarts when its window ends. Charges made before {@code since} belong to an earlier count. */
public record FixedWindowUsage(long at, long used, long since, long end) implements Usage {

    static FixedWindowUsage empty(Quota quota, long now) {
        CalendarWindows calendar = quota.calendar();
        return new FixedWindowUsage(
                now,
                0,
                now,
                calendar != null ? calendar.around(now).end() : now - now % quota.period() + quota.period());
    }

    /** A plain count, which only refunds lower. */
    public static final FixedWindowUsage ENDLESS = new FixedWindowUsage(0, 0, Long.MIN_VALUE, Micros.FOREVER / 2);

    @Override
    public FixedWindowUsage advance(Quota quota, long now) {
        CalendarWindows calendar = quota.calendar();
        if (calendar != null && calendar.cycle().isDated()) {
            // The count may have begun with no date, or another. The call's date decides when it ends.
            CalendarWindows.Window cycle = calendar.around(now);
            if (at < cycle.end()) {
                return at < cycle.start()
                        ? empty(quota, now)
                        : new FixedWindowUsage(Math.max(now, at), used, since, cycle.end());
            }
        }
        return now >= end ? empty(quota, now) : now <= at ? this : new FixedWindowUsage(now, used, since, end);
    }

    @Override
    public long timeToFree(Quota quota, long permits) {
        return end - at;
    }

    @Override
    public long timeToReset(Quota quota) {
        return used == 0 && quota.options().cycle().equals(Cycle.UNKNOWN) ? 0 : end - at;
    }

    @Override
    public FixedWindowUsage take(Quota quota, long permits) {
        return new FixedWindowUsage(at, used + permits, since, end);
    }

    @Override
    public FixedWindowUsage release(Quota quota, long permits) {
        return take(quota, -permits);
    }

    @Override
    public FixedWindowUsage refund(Quota quota, long cost, Receipt.Position receipt) {
        return receipt.at() < since ? this : release(quota, Math.min(cost, used));
    }

    /** The end moves by whole periods only, so that it stays on a boundary and no window is granted twice. */
    @Override
    public FixedWindowUsage rewind(Quota quota, long step) {
        return new FixedWindowUsage(at - step, used, since - step, end - (step - step % quota.period()));
    }

    @Override
    public int bytes() {
        return 48;
    }
}
