package dev.sluice.internal.store;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** One atomic step on the accounts of some claims, no two of which may have the same account. */
public record StoreRequest(Kind kind, List<Charge> charges, Receipt receipt, long age, int hash) {

    private StoreRequest(Kind kind, List<Charge> charges, Receipt receipt, long age) {
        this(kind, charges, receipt, age, charges.get(0).usageKey().hashCode());
    }

    /** The script knows these by their position. */
    public enum Kind {
        ACQUIRE,
        PEEK,
        REFUND,
        ADJUST,
        RESET;

        /** Whether the verdict can be a refusal. */
        public boolean canBeRefused() {
            return this == ACQUIRE || this == PEEK;
        }
    }

    /** Charges every claim, or none. */
    public static StoreRequest acquire(List<Charge> charges) {
        return new StoreRequest(Kind.ACQUIRE, charges, Receipt.NONE, 0);
    }

    /** Judges the claims and charges nothing. */
    public static StoreRequest peek(List<Charge> charges) {
        return new StoreRequest(Kind.PEEK, charges, Receipt.NONE, 0);
    }

    /** Gives back what is still held of an earlier charge. At most once for each receipt. */
    public static StoreRequest refund(Charge charge, Receipt receipt) {
        return new StoreRequest(Kind.REFUND, List.of(charge), receipt, 0);
    }

    /** Charges the cost whether it fits or not; a negative cost frees the newest usage. */
    public static StoreRequest adjust(Charge charge) {
        return adjust(charge, 0);
    }

    /** An adjustment for what happened so long ago. A sliding window frees it, and a block ends, that much sooner. */
    public static StoreRequest adjust(Charge charge, long age) {
        return new StoreRequest(Kind.ADJUST, List.of(charge), Receipt.NONE, age);
    }

    /** Makes the block on an account of a {@link Quota#block} last at least so long from now. */
    public static StoreRequest block(Charge charge, long time) {
        return adjust(charge.withCost(charge.quota().capacity()), charge.quota().blockFor() - time);
    }

    /** Forgets the account's usage. */
    public static StoreRequest reset(Charge charge) {
        return reset(charge, 0);
    }

    /** A reset that was made so long ago. It spares the later charges of a sliding window, and a later block. */
    public static StoreRequest reset(Charge charge, long age) {
        return new StoreRequest(Kind.RESET, List.of(charge), Receipt.NONE, age);
    }

    /** Whether carrying it out twice does no harm. */
    public boolean isIdempotent() {
        return kind == Kind.RESET
                || (kind == Kind.ADJUST && charges.get(0).quota().isBlock());
    }

    /** The same step on other claims. */
    public StoreRequest with(List<Charge> others) {
        return new StoreRequest(kind, others, receipt, age);
    }

    /** Written out, since a list's own comparison makes iterators, and a flood compares every request. */
    @Override
    public boolean equals(@Nullable Object other) {
        if (this == other) {
            return true;
        }
        if (!(other instanceof StoreRequest request
                && hash == request.hash
                && kind == request.kind
                && charges.size() == request.charges.size())) {
            return false;
        }
        for (int i = 0; i < charges.size(); i++) {
            if (!charges.get(i).equals(request.charges.get(i))) {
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
