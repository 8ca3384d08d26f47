package dev.sluice.internal.store;

import java.util.List;
import java.util.function.ToLongFunction;

/** A store's response to a request: one balance for each charge, in the same order. */
public record Verdict(boolean allowed, List<Balance> balances) {

    public Balance first() {
        return balances.get(0);
    }

    /** The time until every charge would fit. */
    public long retryAfter() {
        return longest(Balance::retryAfter);
    }

    /** The least time until every charge may fit. */
    public long earliestRetry() {
        return longest(Balance::earliestRetry);
    }

    /** How long an allowed call must wait before it runs. */
    public long turn() {
        return longest(Balance::turn);
    }

    /** Frees the slots of a call that was allowed, but will not run. */
    public void releaseSlots() {
        balances.forEach(balance -> balance.held().releaseAll());
    }

    private long longest(ToLongFunction<Balance> time) {
        long longest = 0;
        for (int i = 0; i < balances.size(); i++) {
            longest = Math.max(longest, time.applyAsLong(balances.get(i)));
        }
        return longest;
    }
}
