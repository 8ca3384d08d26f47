package dev.sluice.internal.store;

/**
 * The state of one charge's usage after a request.
 *
 * @param remaining the permits left
 * @param used the permits in use, which is more than the capacity after a debt
 * @param reset the time until more permits are free; 0 if none are in use
 * @param fullReset the time until all permits are free, or until a fixed window ends
 * @param retryAfter the time until the charge would fit: 0 if it did, {@link Micros#FOREVER} if it never can
 * @param mayFitSooner whether calls in progress stand in the charge's way, so that it may fit at any moment
 * @param turn how long a call that a leaky bucket has charged must wait before it runs
 * @param blockedFor how much longer the key is blocked
 */
public record Balance(
        long remaining,
        long used,
        long reset,
        long fullReset,
        long retryAfter,
        boolean mayFitSooner,
        long turn,
        long blockedFor,
        Receipt receipt) {

    /** The balance under a quota that has no rate. */
    public static final Balance UNLIMITED = new Balance(Long.MAX_VALUE, 0, 0, 0, 0, false, 0, 0, Receipt.NONE);

    /** What a call without a slot is told to wait, since nobody knows when the calls in progress will end. */
    private static final long RETRY_FOR_SLOT = Micros.SECOND;

    public boolean fits() {
        return retryAfter == 0;
    }

    /** The slot and the mark that came with the charge, if any. */
    public HeldSlots held() {
        return receipt instanceof HeldSlots held ? held : HeldSlots.NONE;
    }

    /** The least time until the charge may fit. */
    public long earliestRetry() {
        return mayFitSooner ? 0 : retryAfter;
    }

    /** Combines two balances that one call must both pass into the stricter figures. Keeps this turn and receipt. */
    public Balance and(Balance other) {
        Balance tighter = other.remaining < remaining || other.retryAfter > retryAfter ? other : this;
        long untilMore = other.remaining == remaining ? Math.max(reset, other.reset) : tighter.reset;
        return new Balance(
                Math.min(remaining, other.remaining),
                Math.max(used, other.used),
                untilMore,
                Math.max(fullReset, other.fullReset),
                Math.max(retryAfter, other.retryAfter),
                false,
                turn,
                Math.max(blockedFor, other.blockedFor),
                receipt);
    }

    public Balance refusedFor(long wait) {
        return new Balance(0, used, wait, fullReset, wait, false, 0, blockedFor, receipt);
    }

    /** This balance for a call that is let through, whether it fitted or not. */
    public Balance passed(long wait, Receipt other) {
        return new Balance(remaining, used, reset, fullReset, 0, false, wait, blockedFor, other);
    }

    /** Neither a block nor a cost above the capacity ends when other calls do. */
    Balance thatMayFitSooner() {
        return fits() || blockedFor > 0 || retryAfter == Micros.FOREVER ? this : refused(retryAfter, true);
    }

    /** @param slots the balance that refused the slot */
    Balance withoutSlot(Balance slots) {
        return slots.retryAfter == Micros.FOREVER
                ? refused(Micros.FOREVER, false)
                : refused(Math.max(retryAfter, RETRY_FOR_SLOT), earliestRetry() < RETRY_FOR_SLOT);
    }

    private Balance refused(long wait, boolean sooner) {
        return new Balance(remaining, used, reset, fullReset, wait, sooner, 0, blockedFor, receipt);
    }

    public Balance withRemaining(long permits) {
        return new Balance(permits, used, reset, fullReset, retryAfter, mayFitSooner, turn, blockedFor, receipt);
    }

    public Balance withUsed(long permits) {
        return new Balance(remaining, permits, reset, fullReset, retryAfter, mayFitSooner, turn, blockedFor, receipt);
    }

    public Balance withReceipt(Receipt other) {
        return new Balance(remaining, used, reset, fullReset, retryAfter, mayFitSooner, turn, blockedFor, other);
    }
}
