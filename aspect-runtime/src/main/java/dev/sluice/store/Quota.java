package dev.sluice.store;

import dev.sluice.annotation.Algorithm;
import java.time.ZoneId;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;

/** The settings by which a store judges usage. They travel with each request and are never stored. */
public final class Quota {

    /**
     * What few limits have.
     *
     * @param zone where a fixed window's days and months begin
     * @param warmUp how long a token bucket takes to reach its full rate; 0 for no time
     * @param blockFor how long a key that used up its quota stays refused; 0 for no time
     */
    public record Extras(ZoneId zone, long warmUp, long blockFor, OnStoreFailure onStoreFailure) {
        public static final Extras NONE = new Extras(ZoneOffset.UTC, 0, 0);

        public Extras(ZoneId zone, long warmUp, long blockFor) {
            this(zone, warmUp, blockFor, OnStoreFailure.LOCAL);
        }
    }

    /** What decides while a shared store is away. */
    public enum OnStoreFailure {
        LOCAL,
        ALLOW,
        DENY
    }

    private final String name;
    private final Algorithm algorithm;
    private final Rate rate;
    private final long capacity;
    private final long ceiling;
    private final Extras extras;
    private final boolean blocks;
    private final @Nullable Calendar calendar;
    private final @Nullable Quota strikes;
    private final String ledger;

    /** A quota whose capacity is the algorithm's default. */
    public Quota(String name, Algorithm algorithm, Rate rate) {
        this(name, algorithm, rate, defaultCapacity(algorithm, rate));
    }

    public Quota(String name, Algorithm algorithm, Rate rate, long capacity) {
        this(name, algorithm, rate, capacity, Extras.NONE, false);
    }

    private Quota(String name, Algorithm algorithm, Rate rate, long capacity, Extras extras, boolean blocks) {
        this.name = name;
        this.algorithm = algorithm;
        this.rate = rate;
        this.capacity = rate.count() == 0 ? 0 : capacity;
        double perCentury = (double) Micros.CENTURY / rate.period() * rate.count();
        if (this.capacity > Math.min(perCentury, Rate.MAX_COUNT)) {
            throw new IllegalArgumentException(
                    "the burst must be at most " + Rate.MAX_COUNT + ", and refill within 100 years");
        }
        this.ceiling = this.capacity + (long) Math.min(perCentury, Rate.MAX_COUNT);
        this.extras = extras;
        this.blocks = blocks;
        this.calendar = algorithm == Algorithm.FIXED_WINDOW ? Calendar.of(rate, extras.zone) : null;
        this.strikes = extras.blockFor == 0 || blocks
                ? null
                : new Quota(
                        name,
                        algorithm == Algorithm.LEAKY_BUCKET ? Algorithm.TOKEN_BUCKET : algorithm,
                        rate,
                        capacity,
                        new Extras(extras.zone, 0, extras.blockFor, extras.onStoreFailure),
                        true);
        this.ledger = name
                + (blocks ? ":b" : ":")
                + switch (algorithm) {
                    case SLIDING_WINDOW -> "s" + Micros.text(rate.period());
                    case FIXED_WINDOW -> "f" + (calendar != null ? calendar : Micros.text(rate.period()));
                    case TOKEN_BUCKET -> extras.warmUp > 0 ? "w" : "t";
                    case LEAKY_BUCKET -> "l";
                    case DEFAULT -> throw new IllegalArgumentException("a quota needs an algorithm");
                };
    }

    public Quota with(Extras other) {
        return new Quota(name, algorithm, rate, capacity, other, false);
    }

    /** One of so many instances' part of it, rounded up to at least one call of this cost. */
    public Quota share(int instances, long cost) {
        if (instances == 1 || capacity == 0) {
            return this;
        }
        long part = Math.max(-Math.floorDiv(-capacity, instances), Math.min(cost, capacity));
        if (!isBucket()) {
            return new Quota(name, algorithm, new Rate(part, rate.period(), rate.months()), part, extras, blocks);
        }
        // A bucket's rate divides exactly, unless that would make it slower than any bucket may be.
        boolean divisible =
                (double) rate.period() * instances * Math.max(1, (double) part / rate.count()) < Micros.CENTURY / 2.0;
        return new Quota(
                name,
                algorithm,
                divisible ? new Rate(rate.count(), rate.period() * instances) : rate,
                part,
                extras,
                blocks);
    }

    private static long defaultCapacity(Algorithm algorithm, Rate rate) {
        if (algorithm != Algorithm.LEAKY_BUCKET) {
            return rate.count();
        }
        return Math.min(Math.max(1, rate.count() * Micros.SECOND / rate.period()), Rate.MAX_COUNT);
    }

    public String name() {
        return name;
    }

    public Algorithm algorithm() {
        return algorithm;
    }

    public boolean isBucket() {
        return isBucket(algorithm);
    }

    public static boolean isBucket(Algorithm algorithm) {
        return algorithm == Algorithm.TOKEN_BUCKET || algorithm == Algorithm.LEAKY_BUCKET;
    }

    public Rate rate() {
        return rate;
    }

    public long count() {
        return rate.count();
    }

    public long period() {
        return rate.period();
    }

    /** The most that can be taken at once: a window's count, or a bucket's burst. */
    public long capacity() {
        return capacity;
    }

    /** The most usage on record, debt included, which keeps every figure exact in a double. */
    public long ceiling() {
        return ceiling;
    }

    public Extras extras() {
        return extras;
    }

    /** A fixed window's boundaries, unless they are just multiples of its period. */
    public @Nullable Calendar calendar() {
        return calendar;
    }

    public long warmUp() {
        return algorithm == Algorithm.TOKEN_BUCKET ? extras.warmUp : 0;
    }

    /**
     * With {@code blockFor}, the twin quota that counts only the charges that are final, and blocks when they use it
     * up. So charges that may yet be refunded never start a block.
     */
    public @Nullable Quota strikes() {
        return strikes;
    }

    /** How long using up this very quota blocks its key: 0 unless it counts strikes. */
    public long blockFor() {
        return blocks ? extras.blockFor : 0;
    }

    /** Names the usage. Quotas share a ledger exactly when one can read what the other wrote. */
    public String ledger() {
        return ledger;
    }

    @Override
    public String toString() {
        return ledger + " " + rate + " capacity " + capacity;
    }
}
