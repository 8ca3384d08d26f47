package dev.sluice.bench.harness;

/** One figure from one heat. */
public record Score(Measure measure, double value) {

    /** One row of a race's table. */
    public record Measure(String title, boolean moreIsBetter) {}

    public static Score rate(String title, double value) {
        return new Score(new Measure(title, true), value);
    }

    public static Score cost(String title, double value) {
        return new Score(new Measure(title, false), value);
    }
}
