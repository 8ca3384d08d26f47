package dev.sluice.bench.store;

import dev.sluice.bench.harness.Load.Tally;

/** @param perSecond each key's rate, and its burst */
record Workload(String title, int keys, int inFlight, int perSecond) {

    /** A rate that nobody reaches, so every call is admitted and charged. */
    static final int AMPLE = 100_000_000;

    /**
     * Throws unless the limit was kept. The bounds leave room for limiters that give permits back a whole second's worth
     * at a time, and for each key's one call before the heat.
     */
    void check(String contender, Tally tally) {
        long least = Math.min(tally.calls(), keys * (perSecond * Math.max(1, (long) tally.seconds()) - 1));
        long most = Math.min(tally.calls(), keys * (perSecond * (1 + (long) Math.ceil(tally.seconds()))));
        if (tally.admitted() < least || tally.admitted() > most) {
            throw new IllegalStateException(
                    "%s should admit %d to %d calls of \"%s\": %s".formatted(contender, least, most, title, tally));
        }
    }
}
