package dev.sluice.store;

import java.util.List;

/** A store's answer: one standing for each claim, in their order. */
public record Verdict(boolean allowed, List<Standing> standings) {

    /** The time until every claim would fit. */
    public long retryAfter() {
        long longest = 0;
        for (Standing standing : standings) {
            longest = Math.max(longest, standing.retryAfter());
        }
        return longest;
    }

    /** How long an allowed call must wait before it runs. */
    public long turn() {
        long longest = 0;
        for (Standing standing : standings) {
            longest = Math.max(longest, standing.turn());
        }
        return longest;
    }
}
