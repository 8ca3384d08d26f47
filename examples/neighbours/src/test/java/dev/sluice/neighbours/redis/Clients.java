package dev.sluice.neighbours.redis;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import java.util.function.Predicate;

/** Picks, makes and sorts the seeded tests' calls. */
final class Clients {

    static final int COUNT = 8;

    private Clients() {}

    static <T> T pick(Random random, List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    static <C> List<C> those(List<C> calls, Predicate<C> wanted) {
        return calls.stream().filter(wanted).toList();
    }

    /** Makes the calls, and gives each one's status and body. */
    static <C> Map<C, String> answers(List<C> calls, Function<C, HttpResponse<String>> send) {
        Map<C, String> answers = new ConcurrentHashMap<>();
        ExecutorService clients = Executors.newFixedThreadPool(COUNT);
        try {
            CompletableFuture.allOf(calls.stream()
                            .map(call -> CompletableFuture.supplyAsync(() -> send.apply(call), clients)
                                    .thenAccept(response ->
                                            answers.put(call, response.statusCode() + " " + response.body())))
                            .toArray(CompletableFuture<?>[]::new))
                    .orTimeout(60, SECONDS)
                    .join();
            return answers;
        } finally {
            clients.shutdownNow();
        }
    }
}
