package dev.sluice.bench.methods;

import dev.sluice.bench.harness.Schedule;
import dev.sluice.bench.harness.Score;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;

/** Races annotations on methods that do nothing else, on one thread and over 1,024 keys. */
public final class MethodRace {

    private MethodRace() {}

    public static String run(Schedule schedule) {
        try (Annotated sluice = WithSluice.start();
                Annotated resilience4j = WithResilience4j.start();
                Annotated sentinel = WithSentinel.start();
                Annotated bucket4j = WithBucket4j.start()) {
            // What only Sluice does comes last, so that the compiler has seen the same variety of everyone in the race.
            List<String> others = sluice.methods().keySet().stream()
                    .filter(work -> !resilience4j.methods().containsKey(work))
                    .toList();
            List<String> shared = sluice.methods().keySet().stream()
                    .filter(work -> !others.contains(work))
                    .toList();
            return schedule.run(shared, List.of(sluice, resilience4j, sentinel, bucket4j), MethodRace::heat)
                            .toMarkdown()
                    + "\n\n"
                    + schedule.run(others, List.of(sluice), MethodRace::heat).toMarkdown();
        }
    }

    private static List<Score> heat(String workload, Annotated contender, Duration length) {
        Function<String, Object> method = contender.methods().get(workload);
        return method == null ? List.of() : MethodBenchmark.run(workload, method, length);
    }
}
