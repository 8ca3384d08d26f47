package dev.sluice.internal.store;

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
        return count + "/" + periodText();
    }

    /** A year is not written as 12 months, since those are 360 days outside a calendar. */
    public String periodText() {
        if (months == 0) {
            return Micros.text(period);
        }
        return period == months * 30L * Micros.DAY ? months + "mo" : months / 12 + "y";
    }

    /** Permits in a microsecond. */
    public double speed() {
        return (double) count / period;
    }

    /** The same speed over another rate's period, rounded down, but not to nothing. */
    public Rate over(Rate other) {
        if (months > 0 && months == other.months) {
            return new Rate(count, other.period, months);
        }
        long scaled = (long) Math.min((double) count * other.period / period, MAX_COUNT);
        return new Rate(Math.max(scaled, Math.min(count, 1)), other.period, other.months);
    }
}
