package dev.sluice.internal.store;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One atomic operation on the usage of some charges, which must all have different usage keys.
 *
 * @param age how far the operation is dated back, or if negative, ahead
 * @param mayLease whether a shared store may pay it from a lease, or make it wait for one to end
 */
public record StoreRequest(Kind kind, List<Charge> charges, Receipt receipt, long age, boolean mayLease, int hash) {

    private StoreRequest(Kind kind, List<Charge> charges, Receipt receipt, long age) {
        this(kind, charges, receipt, age, true, charges.get(0).usageKey().hashCode());
    }

    /** Do not reorder: the Redis script identifies a kind by its ordinal. */
    public enum Kind {
        ACQUIRE,
        PEEK,
        REFUND,
        ADJUST,
        RESET,
        RENEW,
        LEASE,
        RETURN;

        public boolean decidesACall() {
            return this == ACQUIRE || this == PEEK;
        }

        public boolean hasReceipt() {
            return this == REFUND || this == RENEW;
        }
    }

    /** Takes all the charges, or none. */
    public static StoreRequest acquire(List<Charge> charges) {
        return new StoreRequest(Kind.ACQUIRE, charges, Receipt.NONE, 0);
    }

    /** Evaluates the charges without taking them. */
    public static StoreRequest peek(List<Charge> charges) {
        return new StoreRequest(Kind.PEEK, charges, Receipt.NONE, 0);
    }

    /** Gives back the part of an earlier charge that is still in use. Submit it at most once for each receipt. */
    public static StoreRequest refund(Charge charge, Receipt receipt) {
        return new StoreRequest(Kind.REFUND, List.of(charge), receipt, 0);
    }

    /** Replaces a slot's earlier charge, if that still exists, by a new one, whether it fits or not. */
    public static StoreRequest renew(Charge charge, Receipt receipt) {
        return new StoreRequest(Kind.RENEW, List.of(charge), receipt, 0);
    }

    /** Charges the cost whether it fits or not; a negative cost frees the newest usage. */
    public static StoreRequest adjust(Charge charge) {
        return adjust(charge, 0);
    }

    /** An adjustment backdated by {@code age}. A sliding window frees it, and a block ends, that much sooner. */
    public static StoreRequest adjust(Charge charge, long age) {
        return new StoreRequest(Kind.ADJUST, List.of(charge), Receipt.NONE, age);
    }

    /** Blocks a key for at least {@code time} from now. The charge's quota must be a {@link Quota#block}. */
    public static StoreRequest block(Charge charge, long time) {
        return adjust(charge.withCost(charge.quota().capacity()), charge.quota().blockFor() - time);
    }

    public static StoreRequest reset(Charge charge) {
        return reset(charge, 0);
    }

    /** A reset backdated by {@code age}. A sliding window's later charges, and a later block, are kept. */
    public static StoreRequest reset(Charge charge, long age) {
        return new StoreRequest(Kind.RESET, List.of(charge), Receipt.NONE, age);
    }

    /**
     * Takes permits in advance, and lists the lease in a ledger, if that leaves a quarter of both quotas free.
     *
     * @param recall a charge of nothing, whose key must be unused
     * @param ahead how far ahead to date the permits; more than 0 only for a sliding window
     */
    public static StoreRequest lease(Charge permits, Charge ledger, Charge recall, long ahead) {
        return new StoreRequest(Kind.LEASE, List.of(permits, ledger, recall), Receipt.NONE, -ahead);
    }

    /** Takes a lease off its ledger, and refunds these permits unless the ledger shows that the key was deleted. */
    public static StoreRequest returnLease(Charge permits, Charge ledger, Receipt.Grant receipt) {
        return new StoreRequest(Kind.RETURN, List.of(permits, ledger), receipt, 0);
    }

    /** This adjustment or reset, refused while the ledger lists a lease. */
    public StoreRequest unlessLeased(Charge ledger) {
        return with(List.of(charges.get(0), ledger));
    }

    public boolean isIdempotent() {
        return kind == Kind.RESET
                || (kind == Kind.ADJUST && charges.get(0).quota().isBlock());
    }

    public StoreRequest with(List<Charge> others) {
        return new StoreRequest(
                kind, others, receipt, age, mayLease, others.get(0).usageKey().hashCode());
    }

    public StoreRequest withoutLeases() {
        return new StoreRequest(kind, charges, receipt, age, false, hash);
    }

    /** Hand-written, since {@code List.equals} allocates iterators, and under a flood every request is compared. */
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
