package dev.sluice.store;

import dev.sluice.annotation.Algorithm;

/** The settings by which a store judges usage. They travel with each request and are never stored. */
public final class Quota {

    private final String name;
    private final Algorithm algorithm;
    private final Rate rate;
    private final long capacity;
    private final long ceiling;
    private final String ledger;

    /** A quota whose capacity is the algorithm's default. */
    public Quota(String name, Algorithm algorithm, Rate rate) {
        this(name, algorithm, rate, defaultCapacity(algorithm, rate));
    }

    public Quota(String name, Algorithm algorithm, Rate rate, long capacity) {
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
        this.ledger = name + ":"
                + switch (algorithm) {
                    case SLIDING_WINDOW -> "s" + rate.periodText();
                    case FIXED_WINDOW -> "f" + rate.periodText();
                    case TOKEN_BUCKET -> "t";
                    case LEAKY_BUCKET -> "l";
                    case DEFAULT -> throw new IllegalArgumentException("a quota needs an algorithm");
                };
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

    /** Names the usage. Quotas share a ledger exactly when one can read what the other wrote. */
    public String ledger() {
        return ledger;
    }

    @Override
    public String toString() {
        return name + " " + algorithm + " " + rate + " capacity " + capacity;
    }
}
