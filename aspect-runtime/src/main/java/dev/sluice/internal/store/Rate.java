package dev.sluice.internal.store;

/**
 * A number of permits per period.
 *
 * @param months the period in calendar months, if it was written in months or years; else 0
 */
public record Rate(long count, long period, int months) {

    public static final long MAX_COUNT = 1_000_000_000_000L;

    /** The highest rate, which never refuses a call. It stands in for the rate of a limit that has none. */
    public static final Rate BOUNDLESS = new Rate(MAX_COUNT, 1000);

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

    /** A year is not written as {@code 12mo}, which would be parsed as 360 days. */
    public String periodText() {
        if (months == 0) {
            return Micros.text(period);
        }
        return period == months * 30L * Micros.DAY ? months + "mo" : months / 12 + "y";
    }

    /** Permits per microsecond. */
    public double speed() {
        return (double) count / period;
    }

    /** This rate over the other's period: 10/1s becomes 600/1m. Rounds down, but keeps a positive count above 0. */
    public Rate over(Rate other) {
        if (months > 0 && months == other.months) {
            return new Rate(count, other.period, months);
        }
        long scaled = (long) Math.min((double) count * other.period / period, MAX_COUNT);
        return new Rate(Math.max(scaled, Math.min(count, 1)), other.period, other.months);
    }
}
