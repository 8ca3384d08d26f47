package dev.sluice.internal.store;

/**
 * The cost of one call, for one key under one quota.
 *
 * @param maxWait how long the call may wait
 * @param provisional whether the charge may yet be refunded, and so must not start a block
 * @param marksUnsettled whether the call marks its permits as unsettled, which waiting calls and notifications heed
 */
public record Charge(
        Quota quota,
        UsageKey usageKey,
        long cost,
        long maxWait,
        boolean provisional,
        SlotUse slotUse,
        boolean marksUnsettled) {

    /** Longer than any wait in a leaky bucket, and still exact in a double. */
    public static final long UNBOUNDED_WAIT = 1L << 52;

    public Charge {
        // Past the ceiling every cost has the same effect.
        cost = Math.max(-quota.ceiling() - 1, Math.min(cost, quota.ceiling() + 1));
        maxWait = Math.min(maxWait, UNBOUNDED_WAIT);
        // Clearing the flags where they do not matter keeps charges equal, so that they are batched.
        provisional &= quota.strikes() != null;
        slotUse = quota.slots() == null ? SlotUse.NONE : slotUse;
        marksUnsettled &= quota.hasRate()
                && ((maxWait > 0 && !quota.delaysCalls())
                        || !quota.options().notifyAt().isEmpty());
    }

    public Charge(Quota quota, UsageKey usageKey, long cost, long maxWait) {
        this(quota, usageKey, cost, maxWait, false, SlotUse.NONE, false);
    }

    public Charge(Quota quota, String key, long cost) {
        this(quota, UsageKey.of(quota, key), cost, UNBOUNDED_WAIT);
    }

    public Charge withCost(long permits) {
        return new Charge(quota, usageKey, permits, maxWait, provisional, slotUse, marksUnsettled);
    }

    /** A charge for the same key under a quota that is derived from this one, such as its strikes or its slots. */
    public Charge under(Quota derived, long permits) {
        return new Charge(derived, new UsageKey(derived.storageName(), usageKey.key()), permits, 0);
    }

    public boolean holdsSlot() {
        return slotUse != SlotUse.NONE;
    }

    public boolean needsSlotOrMark() {
        return holdsSlot() || marksUnsettled;
    }

    /** Whether the charge is made at once and its call may then be delayed, as in a leaky bucket. */
    public boolean mayBeDelayed() {
        return maxWait > 0 && quota.delaysCalls();
    }

    /** Whether the call may wait uncharged, until there is room. A leaky bucket's default wait is only for its turn. */
    public boolean mayQueue() {
        return maxWait > 0 && (holdsSlot() ? maxWait < UNBOUNDED_WAIT : cost > 0 && !quota.delaysCalls());
    }

    /** Takes the time already waited off the max wait, if the quota delays calls. */
    public Charge afterWaiting(long time) {
        return mayBeDelayed()
                ? new Charge(quota, usageKey, cost, Math.max(0, maxWait - time), provisional, slotUse, marksUnsettled)
                : this;
    }
}
