package dev.sluice.internal.redis.lease;

import dev.sluice.annotation.Algorithm;
import dev.sluice.internal.store.Charge;
import dev.sluice.internal.store.Micros;
import dev.sluice.internal.store.Quota;
import dev.sluice.internal.store.Rate;
import dev.sluice.internal.store.UsageKey;

/**
 * The charges for two short-lived keys beside a leased key in Redis. The <em>ledger</em> lists the leases that are out,
 * and a <em>recall</em> stops new ones. The leased permits themselves are ordinary usage, so an instance that knows
 * nothing of leases counts them.
 */
public final class Ledger {

    /** How long a lease stays listed if its holder is paused or killed, and so the longest that a call waits for it. */
    static final long LIFE = Micros.SECOND / 4;

    /** No more than 100, so that the window keeps each lease's exact time, by which it is found again. */
    private static final Quota LEASES = new Quota("_leases", Algorithm.SLIDING_WINDOW, new Rate(100, LIFE));

    private static final Quota RECALL = new Quota("_recall", Algorithm.SLIDING_WINDOW, new Rate(1, 2 * LIFE));

    private Ledger() {}

    /** Reads the ledger: the balance's {@code used} is the number of leases that are out. */
    public static Charge read(Charge leased) {
        return beside(leased, ":leases", LEASES, 0);
    }

    static Charge entry(Charge leased) {
        return beside(leased, ":leases", LEASES, 1);
    }

    static Charge recall(Charge leased) {
        return beside(leased, ":recall", RECALL, 1);
    }

    private static Charge beside(Charge leased, String suffix, Quota quota, long cost) {
        UsageKey key = leased.usageKey();
        return new Charge(quota, new UsageKey(key.storageName() + suffix, key.key()), cost, 0);
    }
}
