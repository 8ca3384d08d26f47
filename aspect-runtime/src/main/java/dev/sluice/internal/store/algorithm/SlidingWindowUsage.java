package dev.sluice.internal.store.algorithm;

import dev.sluice.internal.store.Quota;
import dev.sluice.internal.store.Receipt;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A log of the charges of the last period, oldest first.
 *
 * <p>To stay bounded, the log of a large limit has one entry for each hundredth of the period, dated by its newest
 * charge. So a permit can be freed up to a hundredth of the period late, but never early.
 *
 * @param entries pairs of time and permits; shared between logs, so never changed
 */
@SuppressWarnings("ArrayRecordComponent") // Its equals compares the elements.
public record SlidingWindowUsage(long at, long used, long[] entries) implements Usage {

    private static final int EXACT_ENTRIES = 100;
    private static final long[] NO_ENTRIES = {};

    static SlidingWindowUsage empty(long now) {
        return new SlidingWindowUsage(now, 0, NO_ENTRIES);
    }

    @Override
    public SlidingWindowUsage advance(Quota quota, long now) {
        long time = Math.max(now, at);
        long left = used;
        int first = 0;
        for (; first < entries.length && entries[first] + quota.period() <= time; first += 2) {
            left -= entries[first + 1];
        }
        return time == at && first == 0
                ? this
                : new SlidingWindowUsage(
                        time, left, first == 0 ? entries : Arrays.copyOfRange(entries, first, entries.length));
    }

    @Override
    public long timeToFree(Quota quota, long permits) {
        int entry = entries.length - 2;
        if (permits < used) {
            long freed = entries[1];
            for (entry = 0; freed < permits && entry + 2 < entries.length; entry += 2) {
                freed += entries[entry + 3];
            }
        }
        return entries[entry] + quota.period() - at;
    }

    @Override
    public SlidingWindowUsage take(Quota quota, long permits) {
        int length = entries.length;
        boolean merge = length > 0 && holds(quota, length - 2, at);
        long[] next = Arrays.copyOf(entries, merge ? length : length + 2);
        next[next.length - 2] = at;
        next[next.length - 1] += permits;
        return new SlidingWindowUsage(at, used + permits, next);
    }

    /** A backdated charge joins the entry for its hundredth of the period, so that the log stays bounded. */
    @Override
    public SlidingWindowUsage take(Quota quota, long permits, long age) {
        if (age <= 0 || age >= quota.period()) {
            return age <= 0 ? take(quota, permits) : this;
        }
        long time = at - age;
        int after = entries.length;
        while (after > 0 && entries[after - 2] > time && !together(quota, entries[after - 2], time)) {
            after -= 2;
        }
        boolean merge = after > 0 && together(quota, entries[after - 2], time);
        int entry = merge ? after - 2 : after;
        long[] next = Arrays.copyOf(entries, entries.length + (merge ? 0 : 2));
        System.arraycopy(entries, after, next, entry + 2, entries.length - after);
        next[entry] = merge ? Math.max(time, entries[entry]) : time;
        next[entry + 1] = permits + (merge ? entries[entry + 1] : 0);
        return new SlidingWindowUsage(at, used + permits, next);
    }

    @Override
    public @Nullable SlidingWindowUsage keepAfter(Quota quota, long time) {
        SlidingWindowUsage log = this;
        while (log.entries.length > 0 && log.entries[0] <= time) {
            log = log.reduce(0, log.entries[1]);
        }
        return log.entries.length > 0 ? log : null;
    }

    @Override
    public SlidingWindowUsage rewind(Quota quota, long step) {
        long[] next = entries.clone();
        for (int entry = 0; entry < next.length; entry += 2) {
            next[entry] -= step;
        }
        return new SlidingWindowUsage(at - step, used, next);
    }

    @Override
    public List<Entry> newest(long permits) {
        List<Entry> charges = new ArrayList<>();
        long older = used - permits;
        for (int entry = 0; entry < entries.length; entry += 2) {
            if (entries[entry + 1] > older) {
                charges.add(new Entry(entries[entry], entries[entry + 1] - Math.max(0, older)));
            }
            older -= entries[entry + 1];
        }
        return charges;
    }

    @Override
    public int bytes() {
        return 48 + Long.BYTES * entries.length;
    }

    @Override
    public SlidingWindowUsage release(Quota quota, long permits) {
        SlidingWindowUsage log = this;
        while (log.used > used - permits && log.entries.length > 0) {
            log = log.reduce(log.entries.length - 2, log.used - (used - permits));
        }
        return log;
    }

    @Override
    public SlidingWindowUsage refund(Quota quota, long cost, Receipt.Position receipt) {
        int entry = 0;
        while (entry < entries.length && entries[entry] < receipt.at()) {
            entry += 2;
        }
        boolean held =
                entry < entries.length && receipt.at() + quota.period() > at && holds(quota, entry, receipt.at());
        return held ? reduce(entry, cost) : this;
    }

    /**
     * Whether a charge at this time belongs to the entry. A small log requires the exact time, so that refunding a
     * charge from before a reset cannot free a later charge.
     */
    private boolean holds(Quota quota, int entry, long time) {
        boolean exact = quota.count() <= EXACT_ENTRIES && entries.length < 2 * EXACT_ENTRIES;
        return exact ? entries[entry] == time : together(quota, entries[entry], time);
    }

    private static boolean together(Quota quota, long time, long other) {
        long slice = quota.period() / EXACT_ENTRIES;
        return time / slice == other / slice;
    }

    private SlidingWindowUsage reduce(int entry, long permits) {
        if (permits < entries[entry + 1]) {
            long[] next = entries.clone();
            next[entry + 1] -= permits;
            return new SlidingWindowUsage(at, used - permits, next);
        }
        long[] next = Arrays.copyOf(entries, entries.length - 2);
        System.arraycopy(entries, entry + 2, next, entry, next.length - entry);
        return new SlidingWindowUsage(at, used - entries[entry + 1], next);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof SlidingWindowUsage log
                && at == log.at
                && used == log.used
                && Arrays.equals(entries, log.entries);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(entries);
    }

    @Override
    public String toString() {
        return "SlidingWindowUsage[at=" + at + ", used=" + used + ", entries=" + Arrays.toString(entries) + "]";
    }
}
