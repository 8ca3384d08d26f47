package dev.sluice.store;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** One atomic step on the accounts of some claims, no two of which may have the same account. */
public record Request(Kind kind, List<Claim> claims, Receipt receipt, long age, int hash) {

    private Request(Kind kind, List<Claim> claims, Receipt receipt, long age) {
        this(kind, claims, receipt, age, claims.get(0).account().hashCode());
    }

    /** The script knows these by their position. */
    public enum Kind {
        ACQUIRE,
        PEEK,
        REFUND,
        ADJUST,
        RESET;

        /** Whether the verdict can be a refusal. */
        public boolean isJudged() {
            return this == ACQUIRE || this == PEEK;
        }
    }

    /** Charges every claim, or none. */
    public static Request acquire(List<Claim> claims) {
        return new Request(Kind.ACQUIRE, claims, Receipt.NONE, 0);
    }

    /** Judges the claims and charges nothing. */
    public static Request peek(List<Claim> claims) {
        return new Request(Kind.PEEK, claims, Receipt.NONE, 0);
    }

    /** Gives back what is still held of an earlier charge. At most once for each receipt. */
    public static Request refund(Claim claim, Receipt receipt) {
        return new Request(Kind.REFUND, List.of(claim), receipt, 0);
    }

    /** Charges the cost whether it fits or not; a negative cost frees the newest usage. */
    public static Request adjust(Claim claim) {
        return adjust(claim, 0);
    }

    /** An adjustment for what happened so long ago. A sliding window frees it, and a block ends, that much sooner. */
    public static Request adjust(Claim claim, long age) {
        return new Request(Kind.ADJUST, List.of(claim), Receipt.NONE, age);
    }

    /** Makes the block on an account of a {@link Quota#block} last at least so long from now. */
    public static Request block(Claim claim, long time) {
        return adjust(claim.withCost(claim.quota().capacity()), claim.quota().blockFor() - time);
    }

    /** Forgets the account's usage. */
    public static Request reset(Claim claim) {
        return reset(claim, 0);
    }

    /** A reset that was made so long ago. It spares the later charges of a sliding window, and a later block. */
    public static Request reset(Claim claim, long age) {
        return new Request(Kind.RESET, List.of(claim), Receipt.NONE, age);
    }

    /** Whether carrying it out twice does no harm. */
    public boolean isIdempotent() {
        return kind == Kind.RESET
                || (kind == Kind.ADJUST && claims.get(0).quota().isBlock());
    }

    /** The same step on other claims. */
    public Request with(List<Claim> others) {
        return new Request(kind, others, receipt, age);
    }

    /** Written out, since a list's own comparison makes iterators, and a flood compares every request. */
    @Override
    public boolean equals(@Nullable Object other) {
        if (this == other) {
            return true;
        }
        if (!(other instanceof Request request
                && hash == request.hash
                && kind == request.kind
                && claims.size() == request.claims.size())) {
            return false;
        }
        for (int i = 0; i < claims.size(); i++) {
            if (!claims.get(i).equals(request.claims.get(i))) {
                return false;
            }
        }
        return age == request.age && receipt.equals(request.receipt);
    }

    @Override
    public int hashCode() {
        return hash;
    }
}
