package dev.sluice.neighbours.responses;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.Limiters;
import dev.sluice.annotation.CircuitProtected;
import dev.sluice.annotation.RateLimited;
import dev.sluice.neighbours.App;
import dev.sluice.neighbours.Breakers;
import dev.sluice.neighbours.Connection;
import dev.sluice.neighbours.Server;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * A seeded crowd of calls that end in every way, through a capped handler with a refundable limit, an advice and a guarded
 * service. Afterwards each count must be exact and every slot free.
 */
class EndingsTogetherIT {

    private static final int CAP = 8;
    private static final int CALLS = 400;

    enum Ending {
        VALUE(200),
        STREAM(200),
        RETURNED_503(503),
        RENDERED_404(404),
        EXCEPTION(500),
        BROKEN_STREAM(200),
        HANG_UP(200);

        final int status;

        Ending(int status) {
            this.status = status;
        }
    }

    static class Unknown extends RuntimeException {}

    static class Catalogue {
        @CircuitProtected(name = "service")
        public Mono<Ending> find(Ending ending) {
            return switch (ending) {
                case RENDERED_404 -> Mono.error(new Unknown());
                case EXCEPTION -> Mono.error(new IllegalStateException("down"));
                default -> Mono.just(ending);
            };
        }
    }

    @RestController
    static class Products {
        @Autowired
        Catalogue catalogue;

        @GetMapping(path = "/{ending}", produces = MediaType.TEXT_EVENT_STREAM_VALUE)
        @RateLimited(name = "products", rate = "1000/1h", refundIf = "status >= 400")
        @CircuitProtected(name = "handler", maxConcurrent = CAP)
        public Mono<ResponseEntity<Flux<String>>> product(@PathVariable Ending ending) {
            return catalogue
                    .find(ending)
                    .map(found -> ResponseEntity.status(found.status).body(body(found)));
        }

        private static Flux<String> body(Ending ending) {
            Flux<String> more =
                    Flux.interval(Duration.ofMillis(10)).onBackpressureBuffer().map(number -> "more" + number);
            return Flux.just("first")
                    .concatWith(
                            switch (ending) {
                                case STREAM -> more.take(2);
                                case BROKEN_STREAM ->
                                    more.take(2).concatWith(Mono.error(new IllegalStateException("broken")));
                                case HANG_UP -> more;
                                default -> Flux.empty();
                            });
        }

        @ExceptionHandler
        ResponseEntity<Void> notFound(Unknown unknown) {
            return ResponseEntity.notFound().build();
        }
    }

    /** On Boot 2.7, only Tomcat tells Spring MVC that a stream's client has gone. */
    static List<Server> servers() {
        return System.getProperty("line").equals("boot-2.7")
                ? List.of(Server.TOMCAT, Server.NETTY)
                : Stream.concat(Server.servlet().stream(), Stream.of(Server.NETTY))
                        .toList();
    }

    @ParameterizedTest
    @MethodSource("servers")
    void everyCountIsExactAndNoSlotIsLost(Server server) {
        Random random = new Random(server.name().hashCode());
        List<Ending> endings = random.ints(CALLS, 0, Ending.values().length)
                .mapToObj(i -> Ending.values()[i])
                .toList();
        try (App app = App.on(server, Catalogue.class, Products.class)
                .properties("sluice.defaults.breaker.window=1000", "sluice.defaults.breaker.minimum-calls=1000")
                .start()) {
            // More callers than slots, so that refusals are among the endings.
            ExecutorService crowd = Executors.newFixedThreadPool(2 * CAP);
            List<CompletableFuture<Void>> calls = endings.stream()
                    .map(ending -> CompletableFuture.runAsync(
                            () -> untilAdmitted(app, ending).close(), crowd))
                    .toList();
            calls.forEach(CompletableFuture::join);
            crowd.shutdown();

            int failures = count(endings, Ending.RETURNED_503, Ending.EXCEPTION, Ending.BROKEN_STREAM);
            Breakers.assertCounted(app, "handler", CALLS - failures, failures);
            Breakers.assertCounted(
                    app, "service", CALLS - count(endings, Ending.EXCEPTION), count(endings, Ending.EXCEPTION));
            int refunded = count(endings, Ending.RETURNED_503, Ending.RENDERED_404, Ending.EXCEPTION);
            assertThat(app.bean(Limiters.class).get("products").peek("").remaining())
                    .isEqualTo(1000 - CALLS + refunded);

            List<Connection> streams = Stream.generate(() -> connect(app, Ending.HANG_UP))
                    .limit(CAP + 1)
                    .toList();
            assertThat(streams.stream().filter(stream -> stream.status() == 200))
                    .hasSize(CAP);
            streams.forEach(Connection::close);
        }
    }

    private static Connection untilAdmitted(App app, Ending ending) {
        for (int tries = 0; tries < 1000; tries++) {
            Connection client = connect(app, ending);
            String head = client.readUntil("\r\n\r\n");
            if (!head.contains("Sluice-Refused")) {
                assertThat(head).as(ending.name()).startsWith("HTTP/1.1 " + ending.status);
                client.readUntil(ending == Ending.HANG_UP ? "more5" : "the end of the connection");
                return client;
            }
            client.close();
            LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
        }
        throw new AssertionError("No slot came free");
    }

    private static Connection connect(App app, Ending ending) {
        return app.connect("GET /" + ending + " HTTP/1.1\nHost: test\nConnection: close\n\n");
    }

    private static int count(List<Ending> endings, Ending... wanted) {
        return (int) endings.stream().filter(List.of(wanted)::contains).count();
    }
}
