package dev.sluice.store;

/**
 * Tells a store which charge a refund is for.
 *
 * @param at when it was charged
 * @param mark its place among a bucket's charges; if local, the permits that can be refunded
 * @param local whether this instance charged it by itself, while the shared store was away
 */
public record Receipt(long at, long mark, boolean local) {

    public static final Receipt NONE = new Receipt(0, 0, false);
}
