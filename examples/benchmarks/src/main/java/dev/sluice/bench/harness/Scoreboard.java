package dev.sluice.bench.harness;

import dev.sluice.bench.harness.Score.Measure;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Collects a race's scores into a table. */
public final class Scoreboard {

    private final List<String> contenders;
    private final Map<Measure, List<Sample>> rows = new LinkedHashMap<>();

    /** @param contenders Sluice, then any other ways to call it, whose names begin alike, then its peers */
    public Scoreboard(List<String> contenders) {
        this.contenders = contenders;
    }

    public void add(String contender, Score score) {
        rows.computeIfAbsent(
                        score.measure(),
                        measure -> contenders.stream().map(name -> new Sample()).toList())
                .get(contenders.indexOf(contender))
                .add(score.value());
    }

    /** A row for each measure: rates, then costs. In the last column, above 1 means that Sluice is ahead. */
    public String toMarkdown() {
        boolean race = !contenders.stream().allMatch(Scoreboard::isSluice);
        List<String> lines = heading(
                "Measure",
                Stream.concat(contenders.stream(), Stream.ofNullable(race ? "Lead on best peer" : null))
                        .toList());
        rows.entrySet().stream()
                .sorted(Comparator.comparing(row -> !row.getKey().moreIsBetter()))
                .forEach(row -> lines.add(line(row.getKey().title(), row.getValue())
                        + (race ? " " + leads(row.getKey(), row.getValue()) + " |" : "")));
        return String.join("\n", lines);
    }

    /** A row for each contender. */
    public String toMarkdownByContender() {
        List<String> lines =
                heading("Work", rows.keySet().stream().map(Measure::title).toList());
        for (int i = 0; i < contenders.size(); i++) {
            int column = i;
            lines.add(line(
                    contenders.get(i),
                    rows.values().stream().map(samples -> samples.get(column)).toList()));
        }
        return String.join("\n", lines);
    }

    /** One for each way to call Sluice. */
    private String leads(Measure measure, List<Sample> samples) {
        Map<Boolean, List<Double>> medians = IntStream.range(0, samples.size())
                .filter(i -> !samples.get(i).isEmpty())
                .boxed()
                .collect(Collectors.groupingBy(
                        i -> isSluice(contenders.get(i)),
                        Collectors.mapping(i -> samples.get(i).median(), Collectors.toList())));
        List<Double> peers = medians.getOrDefault(false, List.of());
        return medians.getOrDefault(true, List.of()).stream()
                .filter(sluice -> sluice > 0 && !peers.isEmpty())
                .map(sluice ->
                        measure.moreIsBetter() ? sluice / Collections.max(peers) : Collections.min(peers) / sluice)
                .map(lead -> Sample.round(lead) + "×")
                .collect(Collectors.joining(" / "));
    }

    private static boolean isSluice(String contender) {
        return contender.startsWith("Sluice");
    }

    private static List<String> heading(String first, List<String> others) {
        return new ArrayList<>(List.of(line(first, others), line("---", Collections.nCopies(others.size(), "--:"))));
    }

    private static String line(String first, List<?> others) {
        return others.stream().map(String::valueOf).collect(Collectors.joining(" | ", "| " + first + " | ", " |"));
    }
}
