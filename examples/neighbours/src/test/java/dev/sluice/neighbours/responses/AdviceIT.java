package dev.sluice.neighbours.responses;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.annotation.CircuitProtected;
import dev.sluice.annotation.RateLimited;
import dev.sluice.neighbours.App;
import dev.sluice.neighbours.Breakers;
import dev.sluice.neighbours.Server;
import java.lang.reflect.UndeclaredThrowableException;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import reactor.core.publisher.Mono;

/** For a breaker and for {@code refundIf}, what the client is told decides. */
class AdviceIT {

    static class Unknown extends RuntimeException {}

    static class Gone extends RuntimeException {}

    static class Coded extends RuntimeException {
        final int status;

        Coded(int status) {
            this.status = status;
        }
    }

    static RuntimeException exception(String kind) {
        return switch (kind) {
            case "unknown" -> new Unknown();
            case "gone" -> new Gone();
            case "wrapped" -> new UndeclaredThrowableException(new Unknown());
            case "reactive" -> new ArithmeticException();
            case "other" -> new IllegalStateException("down");
            default -> new Coded(Integer.parseInt(kind));
        };
    }

    @RestControllerAdvice
    static class Advice {
        static final AtomicInteger calls = new AtomicInteger();

        @ExceptionHandler
        ResponseEntity<String> unknown(Unknown unknown) {
            calls.incrementAndGet();
            return ResponseEntity.status(404).body("unknown");
        }

        @ExceptionHandler(Gone.class)
        @ResponseStatus(HttpStatus.GONE)
        String gone() {
            return "gone";
        }

        @ExceptionHandler
        ResponseEntity<String> coded(Coded coded) {
            return ResponseEntity.status(coded.status).body("coded");
        }

        @ExceptionHandler
        Mono<ResponseEntity<String>> reactive(ArithmeticException exception) {
            return Mono.just(ResponseEntity.status(422).body("reactive"));
        }
    }

    static class Repository {
        @CircuitProtected(name = "repository")
        public Mono<String> find(String kind) {
            return Mono.error(() -> exception(kind));
        }
    }

    static class Catalogue {
        @Autowired
        Repository repository;

        @CircuitProtected(name = "service")
        public Mono<String> find(String kind) {
            return repository.find(kind);
        }
    }

    @RestController
    static class Products {
        @Autowired
        Catalogue catalogue;

        @GetMapping("/plain/{kind}")
        @CircuitProtected(name = "plain")
        public Mono<String> plain(@PathVariable String kind) {
            throw exception(kind);
        }

        @GetMapping("/fallback/{kind}")
        @CircuitProtected(name = "fallback", fallback = "cached")
        public Mono<String> withFallback(@PathVariable String kind) {
            return Mono.error(exception(kind));
        }

        Mono<String> cached() {
            return Mono.just("cached");
        }

        @GetMapping("/service/{kind}")
        public Mono<String> service(@PathVariable String kind) {
            return catalogue.find(kind);
        }

        @GetMapping("/caught")
        public Mono<String> caught() {
            return catalogue.find("unknown").retry(2).onErrorReturn("caught");
        }

        @GetMapping("/refund/{kind}")
        @RateLimited(rate = "1/1h", refundIf = "status == 404")
        public Mono<String> refund(@PathVariable String kind) {
            throw exception(kind);
        }
    }

    @RestController
    static class Envelopes {
        @GetMapping("/envelope/{kind}")
        @CircuitProtected(name = "envelope")
        public Mono<String> envelope(@PathVariable String kind) {
            throw exception(kind);
        }

        @ExceptionHandler
        String business(Unknown unknown) {
            return "no such product";
        }

        @ExceptionHandler
        String anything(Exception exception) {
            return "system error";
        }
    }

    @RestController
    static class TwoCatchAlls {
        @GetMapping("/checked")
        @CircuitProtected(name = "checked")
        public Mono<String> checked() throws SQLException {
            throw new SQLException("down");
        }

        @ExceptionHandler
        String unchecked(RuntimeException exception) {
            return "system error";
        }

        @ExceptionHandler
        String anything(Exception exception) {
            return "system error";
        }
    }

    private static final Apps apps = new Apps(server -> App.on(
                    server,
                    Advice.class,
                    Repository.class,
                    Catalogue.class,
                    Products.class,
                    Envelopes.class,
                    TwoCatchAlls.class)
            .start());

    @ParameterizedTest
    @EnumSource(names = {"TOMCAT", "NETTY"})
    void anExceptionCountsAsTheStatusThatItIsRenderedWith(Server server) {
        App app = apps.on(server);
        for (String breaker : List.of("plain", "service")) {
            Advice.calls.set(0);
            assertThat(statuses(app, breaker, "unknown", "wrapped", "gone", "409"))
                    .containsExactly(404, 404, 410, 409);
            Breakers.assertCounted(app, breaker, 4, 0);
            assertThat(Advice.calls).hasValue(2);

            assertThat(statuses(app, breaker, "502", "other")).containsExactly(502, 500);
            Breakers.assertCounted(app, breaker, 4, 2);
        }
        Breakers.assertCounted(app, "repository", 4, 2);
    }

    @ParameterizedTest
    @EnumSource(names = {"TOMCAT", "NETTY"})
    void aFallbackAnswersOnlyWhatWouldBeRenderedAsAFailure(Server server) {
        App app = apps.on(server);
        assertThat(statuses(app, "fallback", "unknown", "wrapped", "gone", "409"))
                .containsExactly(404, 404, 410, 409);
        assertThat(app.get("/fallback/502").body()).isEqualTo("cached");
        Breakers.assertCounted(app, "fallback", 4, 1);
    }

    @Test
    void soDoesItWithAReactiveAdvice() {
        App app = apps.on(Server.NETTY);
        assertThat(statuses(app, "fallback", "reactive")).containsExactly(422);
        Breakers.assertCounted(app, "fallback", 1, 0);
    }

    @ParameterizedTest
    @EnumSource(names = {"TOMCAT", "NETTY"})
    void anExceptionThatTheApplicationCatchesIsStillAFailure(Server server) {
        App app = apps.on(server);
        assertThat(app.get("/caught").body()).isEqualTo("caught");
        Breakers.assertCounted(app, "service", 0, 3);
    }

    @ParameterizedTest
    @EnumSource(names = {"TOMCAT", "NETTY"})
    void aCatchAllThatAnswers200HidesNoFailure(Server server) {
        App app = apps.on(server);
        assertThat(statuses(app, "envelope", "unknown", "other", "other")).containsOnly(200);
        Breakers.assertCounted(app, "envelope", 1, 2);
    }

    @ParameterizedTest
    @EnumSource(names = {"TOMCAT", "NETTY"})
    void norDoesASecondCatchAllForCheckedExceptions(Server server) {
        App app = apps.on(server);
        assertThat(app.statuses(2, "/checked")).containsOnly(200);
        Breakers.assertCounted(app, "checked", 0, 2);
    }

    @ParameterizedTest
    @EnumSource(names = {"TOMCAT", "NETTY"})
    void refundIfSeesTheRenderedStatus(Server server) {
        assertThat(statuses(apps.on(server), "refund", "unknown", "unknown", "gone", "unknown"))
                .containsExactly(404, 404, 410, 429);
    }

    private static List<Integer> statuses(App app, String path, String... kinds) {
        return Stream.of(kinds)
                .map(kind -> app.get("/" + path + "/" + kind).statusCode())
                .toList();
    }

    @AfterAll
    static void stop() {
        apps.close();
    }
}
