package dev.sluice.store;

/**
 * What one call asks of one limit.
 *
 * @param patience how long the call would wait for its turn in a leaky bucket
 */
public record Claim(Quota quota, Account account, long cost, long patience) {

    /** Longer than any turn, and still exact in a double. */
    public static final long PATIENT = 1L << 52;

    public Claim {
        // Past the ceiling every cost has the same effect.
        cost = Math.max(-quota.ceiling() - 1, Math.min(cost, quota.ceiling() + 1));
        patience = Math.min(patience, PATIENT);
    }

    public Claim(Quota quota, String key, long cost) {
        this(quota, Account.of(quota, key), cost, PATIENT);
    }

    public Claim withCost(long permits) {
        return new Claim(quota, account, permits, patience);
    }
}
