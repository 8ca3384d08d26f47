package dev.sluice.store;

/** So many permits per period. */
public record Rate(long count, long period) {

    public static final long MAX_COUNT = 1_000_000_000_000L;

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

    String periodText() {
        long[] lengths = {Micros.DAY, 3600 * Micros.SECOND, 60 * Micros.SECOND, Micros.SECOND, 1000};
        String[] units = {"d", "h", "m", "s", "ms"};
        for (int i = 0; i < lengths.length; i++) {
            if (period % lengths[i] == 0) {
                return period / lengths[i] + units[i];
            }
        }
        return period + "us";
    }
}
