package dev.sluice.bench.harness;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;

/** One contender's figures for one measure. */
final class Sample {

    private final List<Double> sorted = new ArrayList<>();

    void add(double value) {
        sorted.add(value);
        Collections.sort(sorted);
    }

    boolean isEmpty() {
        return sorted.isEmpty();
    }

    double median() {
        return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
    }

    /** Three significant digits, since the rest is noise. */
    static String round(double value) {
        if (!Double.isFinite(value)) {
            return "-";
        }
        BigDecimal rounded = BigDecimal.valueOf(value).round(new MathContext(3));
        return String.format(Locale.ROOT, "%,." + Math.max(0, rounded.scale()) + "f", rounded);
    }

    @Override
    public String toString() {
        if (isEmpty()) {
            return "";
        }
        double range = sorted.get(sorted.size() - 1) - sorted.get(0);
        return round(median())
                + (sorted.size() > 1 && (range > 0 || median() != 0)
                        ? " ±" + Math.round(100 * range / 2 / Math.abs(median())) + "%"
                        : "");
    }
}
