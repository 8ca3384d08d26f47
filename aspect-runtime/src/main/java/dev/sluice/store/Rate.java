package dev.sluice.store;

/**
 * So many permits per period.
 *
 * @param months the period in calendar months, if it was written in months or years; else 0
 */
public record Rate(long count, long period, int months) {

    public static final long MAX_COUNT = 1_000_000_000_000L;

    public Rate(long count, long period) {
        this(count, period, 0);
    }

    public Rate {
        if (count < 0 || count > MAX_COUNT) {
            throw new IllegalArgumentException("the count must be from 0 to " + MAX_COUNT);
        }
        if (period < 1000 || period > Micros.CENTURY) {
            throw new IllegalArgumentException("the period must be from 1ms to 100 years");
        }
    }

    /** The shortest form that reads back as this rate, such as {@code 100/1m}. */
    @Override
    public String toString() {
        return count + "/" + (months > 0 ? months + "mo" : Micros.text(period));
    }
}
