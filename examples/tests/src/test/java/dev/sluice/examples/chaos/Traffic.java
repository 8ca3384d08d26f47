package dev.sluice.examples.chaos;

import static org.awaitility.Awaitility.await;

import dev.sluice.examples.App;
import dev.sluice.examples.Request;
import dev.sluice.examples.chaos.Gateways.Route;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** Callers on the usual routes of every gateway, until it is stopped. */
final class Traffic implements AutoCloseable {

    /** Times are in seconds since the traffic began. A call that got no answer has status 0. */
    record Call(App gateway, Route route, String key, double sent, double answered, int status) {}

    private final long start = System.nanoTime();
    private final Queue<Call> calls = new ConcurrentLinkedQueue<>();
    private final List<CompletableFuture<Void>> callers = new ArrayList<>();
    private volatile boolean stopped;

    /** About three times the limit on each route, spread evenly. */
    static Traffic steady(Gateways gateways) {
        return new Traffic(gateways, 2, Duration.ofMillis(20));
    }

    /** As much as the machine can make. */
    static Traffic full(Gateways gateways) {
        return new Traffic(gateways, 7, Duration.ZERO);
    }

    /** No callers, until some are added. */
    static Traffic none(Gateways gateways) {
        return new Traffic(gateways, 0, Duration.ZERO);
    }

    private Traffic(Gateways gateways, int callersPerRoute, Duration pause) {
        for (App gateway : gateways.apps) {
            for (Route route : Route.USUAL) {
                for (int i = 0; i < callersPerRoute; i++) {
                    start(() -> keepCalling(gateway, route, pause));
                }
            }
        }
    }

    /** Adds so many callers, spread over a second, who each call again a second after their answer. */
    Traffic withCrowd(App gateway, Route route, int size) {
        Duration pause = Duration.ofSeconds(1);
        for (int i = 0; i < size; i++) {
            long delay = pause.toNanos() * i / size;
            start(() -> {
                LockSupport.parkNanos(delay);
                keepCalling(gateway, route, pause);
            });
        }
        return this;
    }

    /** Adds callers who ask for one key as fast as they can, until they have made so many calls between them. */
    CompletableFuture<Void> hot(List<App> callers, Route route, String key, int calls) {
        AtomicInteger left = new AtomicInteger(calls);
        return CompletableFuture.allOf(callers.stream()
                .map(gateway -> CompletableFuture.runAsync(
                        () -> {
                            while (!stopped && left.getAndDecrement() > 0) {
                                call(gateway, route, key);
                            }
                        },
                        task -> new Thread(task).start()))
                .toArray(CompletableFuture<?>[]::new));
    }

    private void start(Runnable caller) {
        callers.add(CompletableFuture.runAsync(caller, task -> new Thread(task).start()));
    }

    private void keepCalling(App gateway, Route route, Duration pause) {
        while (!stopped) {
            int status = call(gateway, route, UUID.randomUUID().toString());
            LockSupport.parkNanos(status == 0 ? 50_000_000 : pause.toNanos());
        }
    }

    /** Makes one call, and returns its status. */
    int call(App gateway, Route route, String key) {
        double sent = now();
        int status = status(gateway.get("/" + route.id() + "?key=" + key));
        calls.add(new Call(gateway, route, key, sent, now(), status));
        return status;
    }

    private static int status(Request request) {
        try {
            return request.send().status();
        } catch (UncheckedIOException e) {
            return 0;
        }
    }

    double now() {
        return (System.nanoTime() - start) / 1e9;
    }

    /** Lets it run. These are faults of real processes, so their time cannot be injected. */
    void runFor(double seconds) {
        double end = now() + seconds;
        await().forever().pollInterval(Duration.ofMillis(20)).until(() -> now() >= end);
    }

    /** Lets it run until Redis has decided every call of the last second. */
    void runUntilCalm() {
        double from = now();
        await("limiting on Redis").atMost(Duration.ofSeconds(40)).until(() -> {
            double since = now() - 1;
            return since > from && calls.stream().noneMatch(call -> call.status == 503 && call.answered > since);
        });
    }

    /** The calls answered since this was last asked. */
    List<Call> drain() {
        return Stream.generate(calls::poll).takeWhile(Objects::nonNull).toList();
    }

    @Override
    public void close() {
        stopped = true;
        callers.forEach(CompletableFuture::join);
    }
}
