package dev.sluice.store;

import java.util.List;

/** One atomic step on the accounts of some claims, no two of which may have the same account. */
public record Request(Kind kind, List<Claim> claims, Receipt receipt) {

    /** The script knows these by their position. */
    public enum Kind {
        ACQUIRE,
        PEEK,
        REFUND,
        ADJUST,
        RESET
    }

    /** Charges every claim, or none. */
    public static Request acquire(List<Claim> claims) {
        return new Request(Kind.ACQUIRE, claims, Receipt.NONE);
    }

    /** Judges the claims and charges nothing. */
    public static Request peek(List<Claim> claims) {
        return new Request(Kind.PEEK, claims, Receipt.NONE);
    }

    /** Gives back what is still held of an earlier charge. At most once for each receipt. */
    public static Request refund(Claim claim, Receipt receipt) {
        return new Request(Kind.REFUND, List.of(claim), receipt);
    }

    /** Charges the cost whether it fits or not; a negative cost frees the newest usage. */
    public static Request adjust(Claim claim) {
        return new Request(Kind.ADJUST, List.of(claim), Receipt.NONE);
    }

    /** Forgets the account's usage. */
    public static Request reset(Claim claim) {
        return new Request(Kind.RESET, List.of(claim), Receipt.NONE);
    }
}
