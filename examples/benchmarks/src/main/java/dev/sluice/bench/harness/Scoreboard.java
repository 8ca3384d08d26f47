package dev.sluice.bench.harness;

import dev.sluice.bench.harness.Score.Measure;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Collects a race's scores into a table. */
public final class Scoreboard {

    private final List<String> contenders;
    private final Map<Measure, List<Sample>> rows = new LinkedHashMap<>();

    /** @param contenders Sluice, then its peers */
    Scoreboard(List<String> contenders) {
        this.contenders = contenders;
    }

    void add(String contender, Score score) {
        rows.computeIfAbsent(
                        score.measure(),
                        measure -> contenders.stream().map(name -> new Sample()).toList())
                .get(contenders.indexOf(contender))
                .add(score.value());
    }

    /** Rates, then costs. In the last column, above 1 means that Sluice is ahead. */
    public String toMarkdown() {
        List<String> lines = new ArrayList<>();
        lines.add(line("Measure", contenders, "Lead on best peer"));
        lines.add(line("---", Collections.nCopies(contenders.size(), "--:"), "--:"));
        rows.entrySet().stream()
                .sorted(Comparator.comparing(row -> !row.getKey().moreIsBetter()))
                .forEach(row ->
                        lines.add(line(row.getKey().title(), row.getValue(), lead(row.getKey(), row.getValue()))));
        return String.join("\n", lines);
    }

    private static String lead(Measure measure, List<Sample> samples) {
        double sluice = samples.get(0).median();
        DoubleSummaryStatistics peers =
                samples.stream().skip(1).mapToDouble(Sample::median).summaryStatistics();
        return Sample.round(measure.moreIsBetter() ? sluice / peers.getMax() : peers.getMin() / sluice) + "×";
    }

    private static String line(String first, List<?> middle, String last) {
        return middle.stream()
                .map(String::valueOf)
                .collect(Collectors.joining(" | ", "| " + first + " | ", " | " + last + " |"));
    }
}
