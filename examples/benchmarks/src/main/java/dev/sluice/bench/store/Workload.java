package dev.sluice.bench.store;

import dev.sluice.bench.harness.Load.Tally;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * One row of a race on Redis.
 *
 * @param keys the key of each call, in turn
 * @param perSecond each key's rate, and its burst
 */
record Workload(String title, List<String> keys, Callers callers, int perSecond, Site site, Shape shape) {

    /** A rate that nobody reaches, so every call is admitted and charged. */
    static final int AMPLE = 100_000_000;

    static final int SMALL = 10;

    /** @param arrivals calls a second, made whether or not earlier ones were answered; 0 for as many as possible */
    record Callers(int inFlight, boolean blocking, int arrivals) {
        static final Callers CROWD = new Callers(64, false, 0);
        static final Callers BLOCKING = new Callers(1, true, 0);
        static final Callers BY_FUTURE = new Callers(1, false, 0);

        static Callers arriving(int perSecond) {
            return new Callers(64, false, perSecond);
        }
    }

    enum Shape {
        BUCKET,
        /** Only Sluice's algorithm changes; each peer keeps its own. */
        SLIDING_WINDOW,
        /** Each call also passes one limit that all keys share. */
        WITH_GLOBAL_LIMIT
    }

    Workload(String title, List<String> keys, Callers callers) {
        this(title, keys, callers, AMPLE, Site.LOOPBACK, Shape.BUCKET);
    }

    Workload at(Site other) {
        return new Workload(title, keys, callers, perSecond, other, shape);
    }

    Workload as(Shape other) {
        return new Workload(title, keys, callers, perSecond, site, other);
    }

    Workload against(int rate) {
        return new Workload(title, keys, callers, rate, site, shape);
    }

    static List<String> uniform(int keys) {
        return IntStream.range(0, keys).mapToObj(i -> "user-" + i).toList();
    }

    /** As Zipf has it: the key of rank n gets about 1/n of the calls that the first does. */
    static List<String> skewed(int keys) {
        return new Random(1)
                .doubles(300_000)
                .mapToObj(draw -> "user-" + (int) Math.pow(keys + 1, draw))
                .toList();
    }

    /** Throws unless the limit was kept. The bounds allow for giving a whole second's permits back at a time. */
    void check(String contender, Tally tally) {
        long least = Math.min(tally.calls(), keys.size() * (perSecond * Math.max(1, (long) tally.seconds()) - 1));
        long most = Math.min(tally.calls(), keys.size() * (perSecond * (1 + (long) Math.ceil(tally.seconds()))));
        if (tally.admitted() < least || tally.admitted() > most) {
            throw new IllegalStateException(
                    "%s should admit %d to %d calls of \"%s\": %s".formatted(contender, least, most, title, tally));
        }
    }
}
