package dev.sluice.internal.redis.lease;

import dev.sluice.internal.store.Charge;

/**
 * Finds the keys that have many calls within the time of one lease, in fixed memory. Keys that share a cell vote each
 * other down, so a busy one wins it. There is no lock, since a lost update only delays a lease.
 */
final class HotKeyDetector {

    /** With fewer calls than this in a lease's time, a lease would cost Redis more than it saves. */
    static final int HOT_CALLS = 16;

    private static final int CELL_BITS = 12;

    private final int[] hashes = new int[1 << CELL_BITS];
    private final int[] calls = new int[1 << CELL_BITS];
    private final long[] since = new long[1 << CELL_BITS];

    /** Counts a call. Returns 0, or if the key is hot, how many calls it would have in a lease's time. */
    long count(Charge charge, long millis) {
        int hash = charge.usageKey().hashCode();
        int cell = (hash * 0x9E3779B9) >>> (Integer.SIZE - CELL_BITS);
        long elapsed = millis - since[cell];
        long span = LeaseTerms.millis(charge.quota());
        if (calls[cell] <= 0 || elapsed < 0 || elapsed > span) {
            hashes[cell] = hash;
            calls[cell] = 1;
            since[cell] = millis;
            return 0;
        }
        int counted = calls[cell] += hashes[cell] == hash ? 1 : -1;
        // A clock that stands still, as in an application's tests, gives no rate and so no lease.
        if (hashes[cell] != hash || counted < HOT_CALLS || elapsed == 0) {
            return 0;
        }
        calls[cell] = 0;
        return counted * span / elapsed;
    }
}
