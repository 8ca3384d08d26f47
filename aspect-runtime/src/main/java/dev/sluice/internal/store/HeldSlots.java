package dev.sluice.internal.store;

/** The receipt of a charge that may have come with a slot and a mark; see {@link ConcurrencyStore}. */
public final class HeldSlots implements Receipt {

    static final Runnable NOT_HELD = () -> {};
    static final HeldSlots NONE = new HeldSlots(Receipt.NONE, NOT_HELD, NOT_HELD);

    /** The receipt for the charge's own permits. */
    final Receipt permits;

    private final Runnable releaseSlot;
    private final Runnable releaseMark;

    /** Any thread may run a release, and only its first run has an effect. */
    HeldSlots(Receipt permits, Runnable releaseSlot, Runnable releaseMark) {
        this.permits = permits;
        this.releaseSlot = releaseSlot;
        this.releaseMark = releaseMark;
    }

    public void releaseSlot() {
        releaseSlot.run();
    }

    public void releaseMark() {
        releaseMark.run();
    }

    public void releaseAll() {
        releaseSlot();
        releaseMark();
    }
}
