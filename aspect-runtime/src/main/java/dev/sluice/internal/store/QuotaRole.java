package dev.sluice.internal.store;

/** What a quota counts. A limit's own quota counts calls, and the others are derived from it. */
enum QuotaRole {
    CALLS,
    /** The calls that count towards a block; see {@link KeyBlockingStore}. */
    STRIKES,
    /** A copy of the block that strikes have started. */
    BLOCK,
    /** The calls in progress; see {@link ConcurrencyStore}. */
    SLOTS,
    /** The permits that calls in progress may still give back. */
    UNSETTLED,
    /** The reports of one percentage in {@code notify-at}. */
    NOTICE
}
