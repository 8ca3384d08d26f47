package dev.sluice.internal.store;

import java.util.List;

/** A store's response to a request: one balance for each charge, in the same order. */
public record Verdict(boolean allowed, List<Balance> balances) {

    public Balance first() {
        return balances.get(0);
    }

    /** The time until every charge would fit. */
    public long retryAfter() {
        long longest = 0;
        for (int i = 0; i < balances.size(); i++) {
            longest = Math.max(longest, balances.get(i).retryAfter());
        }
        return longest;
    }

    /** How long an allowed call must wait before it runs. */
    public long turn() {
        long longest = 0;
        for (int i = 0; i < balances.size(); i++) {
            longest = Math.max(longest, balances.get(i).turn());
        }
        return longest;
    }
}
