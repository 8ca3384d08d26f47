package dev.sluice.internal.store;

/** Identifies a charge, so that it can be refunded. Only the store that issued a receipt looks inside it. */
public interface Receipt {

    Position NONE = new Position(0, 0);

    /**
     * The receipt that the algorithms issue.
     *
     * @param at when the charge was made
     * @param mark its place among a bucket's charges
     */
    record Position(long at, long mark) implements Receipt {}
}
