package dev.sluice.internal.store;

/** Identifies a charge, so that it can be refunded. Only the store that issued a receipt looks inside it. */
public interface Receipt {

    Position NONE = new Position(0, 0);

    /** The algorithms' receipt: when the charge was made and, for a bucket, its running total of permits taken. */
    record Position(long at, long mark) implements Receipt {}

    /**
     * The receipt of a lease.
     *
     * @param listedAt when its ledger listed it
     * @param permits all that it was charged, which for a sliding window can be more than it asked for
     */
    record Grant(Position position, long listedAt, long permits) implements Receipt {}
}
