package dev.sluice.internal.store;

/**
 * The state of one charge's usage after a request.
 *
 * @param remaining the permits left
 * @param reset the time until more permits are free; 0 if none are in use
 * @param retryAfter the time until the charge would fit: 0 if it did, {@link Micros#FOREVER} if it never can
 * @param turn how long a call that a leaky bucket has charged must wait before it runs
 * @param blockedFor how much longer the key is blocked
 */
public record Balance(long remaining, long reset, long retryAfter, long turn, long blockedFor, Receipt receipt) {
    public boolean fits() {
        return retryAfter == 0;
    }

    /** Combines two balances that one call must both pass into the stricter figures. Keeps this turn and receipt. */
    public Balance and(Balance other) {
        Balance tighter = other.remaining < remaining || other.retryAfter > retryAfter ? other : this;
        long untilMore = other.remaining == remaining ? Math.max(reset, other.reset) : tighter.reset;
        return new Balance(
                Math.min(remaining, other.remaining),
                untilMore,
                Math.max(retryAfter, other.retryAfter),
                turn,
                Math.max(blockedFor, other.blockedFor),
                receipt);
    }

    public Balance refusedFor(long wait) {
        return new Balance(0, wait, wait, 0, blockedFor, receipt);
    }

    public Balance withRemaining(long permits) {
        return new Balance(permits, reset, retryAfter, turn, blockedFor, receipt);
    }

    Balance withReceipt(Receipt other) {
        return new Balance(remaining, reset, retryAfter, turn, blockedFor, other);
    }
}
