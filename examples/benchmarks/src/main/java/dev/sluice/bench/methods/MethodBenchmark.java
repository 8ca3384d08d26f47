package dev.sluice.bench.methods;

import static java.util.Objects.requireNonNull;

import dev.sluice.bench.harness.Score;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Times one heat with JMH. It does not fork, so that contenders stay warm while they take turns. */
@State(Scope.Thread)
public class MethodBenchmark {

    private static final String[] USERS =
            IntStream.range(0, 1024).mapToObj(i -> "user-" + i).toArray(String[]::new);
    private static volatile Function<String, Object> next = user -> user;

    private final Function<String, Object> method = next;
    private int calls;

    /** A refusal throws, and so fails the race. */
    @Benchmark
    public Object call() {
        return method.apply(USERS[calls++ & (USERS.length - 1)]);
    }

    static List<Score> run(String title, Function<String, Object> method, Duration length) {
        return run(title, method, 1, length);
    }

    /** With several threads, the time is the machine's for each call, not one thread's. */
    static List<Score> run(String title, Function<String, Object> method, int threads, Duration length) {
        next = method;
        try {
            RunResult result = new Runner(new OptionsBuilder()
                            .include(MethodBenchmark.class.getName())
                            .forks(0)
                            .threads(threads)
                            .warmupIterations(0)
                            .measurementIterations(1)
                            .measurementTime(TimeValue.milliseconds(length.toMillis()))
                            .addProfiler(GCProfiler.class)
                            .shouldFailOnError(true)
                            .verbosity(VerboseMode.SILENT)
                            .build())
                    .runSingle();
            double bytes = requireNonNull(result.getSecondaryResults().get("gc.alloc.rate.norm"))
                    .getScore();
            return List.of(
                    Score.cost(title + ": ns", 1e9 / result.getPrimaryResult().getScore()),
                    Score.cost(title + ": bytes", bytes));
        } catch (RunnerException e) {
            throw new IllegalStateException(title, e);
        }
    }
}
