package dev.sluice.store;

/**
 * What one call asks of one limit.
 *
 * @param patience how long the call may wait
 * @param provisional whether it may yet be refunded, and so must not start a block
 */
public record Claim(Quota quota, Account account, long cost, long patience, boolean provisional) {

    /** Longer than any turn, and still exact in a double. */
    public static final long PATIENT = 1L << 52;

    public Claim {
        // Past the ceiling every cost has the same effect.
        cost = Math.max(-quota.ceiling() - 1, Math.min(cost, quota.ceiling() + 1));
        patience = Math.min(patience, PATIENT);
    }

    public Claim(Quota quota, Account account, long cost, long patience) {
        this(quota, account, cost, patience, false);
    }

    public Claim(Quota quota, String key, long cost) {
        this(quota, Account.of(quota, key), cost, PATIENT);
    }

    public Claim withCost(long permits) {
        return new Claim(quota, account, permits, patience, provisional);
    }

    /** Whether it is charged at once and may then be delayed, as in a leaky bucket. */
    public boolean mayBeDelayed() {
        return patience > 0 && quota.delaysCalls();
    }

    /** Whether it may wait uncharged, until the quota has room for it. */
    public boolean mayQueue() {
        return patience > 0 && cost > 0 && !quota.delaysCalls();
    }

    /** The same charge after its call has waited so long, which shortens the delay that it accepts. */
    public Claim afterWaiting(long time) {
        return mayBeDelayed() ? new Claim(quota, account, cost, Math.max(0, patience - time), provisional) : this;
    }
}
