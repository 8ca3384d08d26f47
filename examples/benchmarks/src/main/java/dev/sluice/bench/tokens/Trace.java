package dev.sluice.bench.tokens;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** Calls to a language model, in order of time. */
public record Trace(List<Call> calls) {

    /** @param at the time since the first call */
    record Call(Duration at, int input, int output) {}

    /** Reads a header, and then lines such as {@code 2023-11-16 18:17:03.97,4808,10}: time, input and output. */
    public static Trace read(Path csv) {
        try {
            List<String[]> rows = Files.readAllLines(csv).stream()
                    .skip(1)
                    .map(line -> line.replace(' ', 'T').split(",", -1))
                    .toList();
            LocalDateTime first = LocalDateTime.parse(rows.get(0)[0]);
            return new Trace(rows.stream()
                    .map(row -> new Call(
                            Duration.between(first, LocalDateTime.parse(row[0])),
                            Integer.parseInt(row[1]),
                            Integer.parseInt(row[2])))
                    .toList());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static Trace synthetic() {
        Random random = new Random(1);
        return new Trace(IntStream.range(0, 300)
                .mapToObj(i -> new Call(Duration.ofSeconds(i), 1 + random.nextInt(4000), 1 + random.nextInt(100)))
                .toList());
    }

    long tokens() {
        return calls.stream().mapToLong(call -> call.input + call.output).sum();
    }

    int longestOutput() {
        return calls.stream().mapToInt(Call::output).max().orElseThrow();
    }

    Duration length() {
        return calls.get(calls.size() - 1).at;
    }
}
