package dev.sluice.examples;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** What concurrent callers got: how often each status, and the seconds from the first call to the last answer. */
record Load(Map<Integer, Integer> statuses, double seconds) {

    private static final Duration LONGEST = Duration.ofSeconds(30);

    /** Each caller sends its request so many times. */
    static Load times(int times, List<Request> callers) {
        return run(callers, times, Integer.MAX_VALUE);
    }

    /** Each caller repeats its request until so many have passed in all. */
    static Load untilPassed(int passed, List<Request> callers) {
        return run(callers, Integer.MAX_VALUE, passed);
    }

    private static Load run(List<Request> callers, int times, int passed) {
        var statuses = new ConcurrentHashMap<Integer, Integer>();
        long start = System.nanoTime();
        var running = new ArrayList<CompletableFuture<Void>>();
        for (Request request : callers) {
            Runnable caller = () -> {
                for (int i = 0; i < times && statuses.getOrDefault(200, 0) < passed; i++) {
                    statuses.merge(request.send().status(), 1, Integer::sum);
                    assertThat(Duration.ofNanos(System.nanoTime() - start))
                            .as("time under load, with statuses %s", statuses)
                            .isLessThan(LONGEST);
                }
            };
            running.add(CompletableFuture.runAsync(caller, task -> new Thread(task).start()));
        }
        CompletableFuture.allOf(running.toArray(CompletableFuture[]::new)).join();
        return new Load(Map.copyOf(statuses), (System.nanoTime() - start) / 1e9);
    }

    int passed() {
        return statuses.getOrDefault(200, 0);
    }
}
