package dev.sluice.store;

/**
 * Where one claim's account stands after a request.
 *
 * @param remaining the permits left
 * @param reset the time until there are more; 0 if none are in use
 * @param retryAfter the time until the claim would fit: 0 if it did, {@link Micros#FOREVER} if it never can
 * @param turn how long a charged call must wait for its turn
 * @param blockedFor how much longer the key is blocked
 */
public record Standing(long remaining, long reset, long retryAfter, long turn, long blockedFor, Receipt receipt) {
    public boolean fits() {
        return retryAfter == 0;
    }

    /** This standing, made no better than another that the same call must pass. */
    public Standing and(Standing other) {
        Standing tighter = other.remaining < remaining || other.retryAfter > retryAfter ? other : this;
        long untilMore = other.remaining == remaining ? Math.max(reset, other.reset) : tighter.reset;
        return new Standing(
                Math.min(remaining, other.remaining),
                untilMore,
                Math.max(retryAfter, other.retryAfter),
                turn,
                Math.max(blockedFor, other.blockedFor),
                receipt);
    }

    /** As a refusal with this wait. */
    public Standing refusedFor(long wait) {
        return new Standing(0, wait, wait, 0, blockedFor, receipt);
    }

    public Standing withRemaining(long permits) {
        return new Standing(permits, reset, retryAfter, turn, blockedFor, receipt);
    }

    Standing withReceipt(Receipt other) {
        return new Standing(remaining, reset, retryAfter, turn, blockedFor, other);
    }
}
