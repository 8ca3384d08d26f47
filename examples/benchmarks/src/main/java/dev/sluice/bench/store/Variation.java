package dev.sluice.bench.store;

import dev.sluice.bench.harness.Contender;
import dev.sluice.bench.harness.Load;
import dev.sluice.bench.harness.Score;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.HdrHistogram.ConcurrentHistogram;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/**
 * One row of {@link WidthRace}.
 *
 * @param keys the key of each call, in turn
 * @param threads on which 200 callers block; null for 64 calls in flight from one thread
 */
record Variation(
        String name,
        List<String> keys,
        int perSecond,
        Function<String, CompletableFuture<Boolean>> limit,
        @Nullable ExecutorService threads)
        implements Contender {

    private static final int CALLERS = 200;

    List<Score> run(Duration length) {
        Histogram micros = new ConcurrentHistogram(2);
        Map<Long, Long> before = allocated();
        Load.Tally tally =
                threads == null ? Load.sustain(List.of(caller(0, micros)), 64, length) : block(threads, micros, length);
        long bytes = allocated().entrySet().stream()
                .mapToLong(thread -> thread.getValue() - before.getOrDefault(thread.getKey(), 0L))
                .sum();
        long distinct = keys.stream().limit(tally.calls()).distinct().count();
        // Every key has its burst, if it is called that often.
        long least = Math.min(tally.calls(), distinct * (perSecond - 1));
        if (tally.admitted() < least || tally.admitted() > (double) distinct * perSecond * (1 + tally.seconds())) {
            throw new IllegalStateException(name + " admitted a wrong number: " + tally);
        }
        return List.of(
                Score.rate("Decisions/s", tally.perSecond()),
                Score.cost("p99, µs", (double) micros.getValueAtPercentile(99)),
                Score.cost("Bytes allocated", (double) bytes / tally.calls()));
    }

    /** Times one call in sixteen, so that timing costs little. */
    private Load.Call caller(int first, Histogram micros) {
        int[] next = {first};
        return () -> {
            String key = keys.get(next[0] % keys.size());
            if (next[0]++ % 16 != 0) {
                return limit.apply(key);
            }
            long start = System.nanoTime();
            return limit.apply(key)
                    .whenComplete((admitted, failure) -> micros.recordValue((System.nanoTime() - start) / 1000));
        };
    }

    private Load.Tally block(ExecutorService executor, Histogram micros, Duration length) {
        long start = System.nanoTime();
        List<CompletableFuture<Load.Tally>> callers = IntStream.range(0, CALLERS)
                .mapToObj(i -> caller(i * keys.size() / CALLERS, micros))
                .map(caller -> CompletableFuture.supplyAsync(() -> Load.sustain(List.of(caller), 1, length), executor))
                .toList();
        List<Load.Tally> tallies = callers.stream().map(CompletableFuture::join).toList();
        return new Load.Tally(
                tallies.stream().mapToLong(Load.Tally::calls).sum(),
                tallies.stream().mapToLong(Load.Tally::admitted).sum(),
                (System.nanoTime() - start) / 1e9);
    }

    /** By thread, since idle ones end. */
    private static Map<Long, Long> allocated() {
        var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        return LongStream.of(threads.getAllThreadIds())
                .boxed()
                .collect(Collectors.toMap(id -> id, threads::getThreadAllocatedBytes));
    }

    @Override
    public void close() {}
}
