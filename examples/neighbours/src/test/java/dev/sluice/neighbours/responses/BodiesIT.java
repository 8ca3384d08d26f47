package dev.sluice.neighbours.responses;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.annotation.CircuitProtected;
import dev.sluice.neighbours.App;
import dev.sluice.neighbours.Breakers;
import dev.sluice.neighbours.Connection;
import dev.sluice.neighbours.Library;
import dev.sluice.neighbours.Server;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.cloud.gateway.route.RouteLocator;
import org.springframework.cloud.gateway.route.builder.RouteLocatorBuilder;
import org.springframework.context.annotation.Bean;
import org.springframework.core.io.InputStreamResource;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.request.async.DeferredResult;
import org.springframework.web.servlet.function.RouterFunction;
import org.springframework.web.servlet.function.RouterFunctions;
import org.springframework.web.servlet.function.ServerResponse;
import org.springframework.web.servlet.mvc.method.annotation.SseEmitter;
import org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** A call lasts until its response has ended, whatever the handler returns. */
class BodiesIT {

    /** Each handler takes one of these for the end of its body. */
    private static final BlockingQueue<CompletableFuture<String>> ENDINGS = new LinkedBlockingQueue<>();

    static CompletableFuture<String> ending() {
        CompletableFuture<String> ending = new CompletableFuture<>();
        ENDINGS.add(ending);
        return ending;
    }

    static Flux<String> events() {
        return Flux.just("first").concatWith(Mono.fromFuture(ending()));
    }

    @RestController
    @CircuitProtected(name = "bodies")
    static class Streams {
        @GetMapping(path = "/flux", produces = MediaType.TEXT_EVENT_STREAM_VALUE)
        public Flux<String> flux() {
            return events();
        }

        @GetMapping(path = "/mono-entity-flux", produces = MediaType.TEXT_EVENT_STREAM_VALUE)
        public Mono<ResponseEntity<Flux<String>>> monoEntityFlux() {
            return Mono.just(ResponseEntity.ok(events()));
        }
    }

    @RestController
    @CircuitProtected(name = "bodies")
    static class ServletBodies {
        @GetMapping(path = "/entity-flux", produces = MediaType.TEXT_EVENT_STREAM_VALUE)
        public ResponseEntity<Flux<String>> entityFlux() {
            return ResponseEntity.ok(events());
        }

        @GetMapping("/streaming")
        public ResponseEntity<StreamingResponseBody> streaming() {
            CompletableFuture<String> ending = ending();
            return ResponseEntity.ok(out -> {
                out.write("first".getBytes(UTF_8));
                out.flush();
                out.write(ending.join().getBytes(UTF_8));
            });
        }

        @GetMapping("/emitter")
        public SseEmitter emitter() throws IOException {
            SseEmitter emitter = new SseEmitter();
            emitter.send("first");
            var unused = ending().whenComplete((last, failure) -> {
                if (failure == null) {
                    emitter.complete();
                } else {
                    emitter.completeWithError(failure);
                }
            });
            return emitter;
        }

        @GetMapping("/callable")
        public Callable<String> callable() {
            return ending()::join;
        }

        @GetMapping("/deferred")
        public DeferredResult<String> deferred() {
            DeferredResult<String> result = new DeferredResult<>();
            var unused = ending().handle((last, failure) ->
                    failure == null ? result.setResult(last) : result.setErrorResult(failure));
            return result;
        }

        @GetMapping("/resource")
        public ResponseEntity<InputStreamResource> resource() {
            CompletableFuture<String> ending = ending();
            return ResponseEntity.ok(new InputStreamResource(new InputStream() {
                @Override
                public int read() {
                    return read(new byte[1], 0, 1);
                }

                @Override
                public int read(byte[] bytes, int offset, int length) {
                    ending.join();
                    return -1;
                }
            }));
        }
    }

    static class Router {
        @Bean
        @CircuitProtected(name = "bodies")
        RouterFunction<ServerResponse> asyncRoutes() {
            return RouterFunctions.route()
                    .GET("/router", request -> ServerResponse.async(ending().thenApply(ServerResponse.ok()::body)))
                    .build();
        }
    }

    @RestController
    static class Upstream {
        @GetMapping(path = "/route", produces = MediaType.TEXT_EVENT_STREAM_VALUE)
        public Flux<String> route() {
            return events();
        }
    }

    static class Route {
        @Bean
        @CircuitProtected(name = "bodies")
        RouteLocator routes(RouteLocatorBuilder routes) {
            return routes.routes()
                    .route(route -> route.path("/route").uri("http://127.0.0.1:" + upstream.port()))
                    .build();
        }
    }

    private static final String[] PROPERTIES = {
        "sluice.breakers.bodies.max-concurrent=2", "sluice.breakers.bodies.slow-call=300ms"
    };
    private static final App upstream = App.on(Server.NETTY, Upstream.class).start();
    private static final Apps apps = new Apps(server -> (server.isServlet()
                    ? App.on(server, Streams.class, ServletBodies.class, Router.class)
                    : App.on(server, Streams.class, Route.class).with(Library.GATEWAY))
            .properties(PROPERTIES)
            .start());

    static Stream<Arguments> bodies() {
        return Stream.concat(
                Server.servlet().stream()
                        .flatMap(server -> Stream.of(
                                        "/flux",
                                        "/entity-flux",
                                        "/streaming",
                                        "/emitter",
                                        "/callable",
                                        "/deferred",
                                        "/resource",
                                        "/router")
                                .map(path -> Arguments.of(server, path))),
                Stream.of("/flux", "/mono-entity-flux", "/route").map(path -> Arguments.of(Server.NETTY, path)));
    }

    @ParameterizedTest
    @MethodSource("bodies")
    void itHoldsItsSlotToTheEndAndABrokenBodyIsAFailure(Server server, String path) throws InterruptedException {
        App app = apps.on(server);
        var sound = app.send(app.request(path));
        CompletableFuture<String> soundEnding = nextEnding();
        var broken = app.send(app.request(path));
        CompletableFuture<String> brokenEnding = nextEnding();

        assertThat(app.get(path).statusCode()).isEqualTo(503);
        Breakers.assertCounted(app, "bodies", 0, 0);

        soundEnding.complete("last");
        assertThat(sound.join().statusCode()).isEqualTo(200);
        Breakers.assertCounted(app, "bodies", 1, 0);

        brokenEnding.completeExceptionally(new IllegalStateException("down"));
        Breakers.assertCounted(app, "bodies", 1, 1);
        broken.cancel(true);
        assertBothSlotsAreFree(app, path);
    }

    @ParameterizedTest
    @EnumSource(names = {"TOMCAT", "NETTY"})
    void aCallIsSlowByItsFirstByte(Server server) throws InterruptedException {
        App app = apps.on(server);
        var stream = app.send(app.request(server.isServlet() ? "/emitter" : "/route"));
        var unused = nextEnding().completeOnTimeout("last", 500, TimeUnit.MILLISECONDS);
        stream.join();
        Breakers.assertCounted(app, "bodies", 1, 0);
        assertThat(Breakers.of(app, "bodies").getNumberOfSlowCalls()).isZero();

        if (server.isServlet()) {
            var late = app.send(app.request("/deferred"));
            unused = nextEnding().completeOnTimeout("last", 500, TimeUnit.MILLISECONDS);
            late.join();
            Breakers.assertCounted(app, "bodies", 2, 0);
            assertThat(Breakers.of(app, "bodies").getNumberOfSlowCalls()).isOne();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"/flux", "/mono-entity-flux", "/route"})
    void aClientThatHangsUpFreesItsSlotAndIsNoFailure(String path) throws InterruptedException {
        App app = apps.on(Server.NETTY);
        try (Connection client = app.connect("GET " + path + " HTTP/1.1\nHost: test\n\n")) {
            client.readUntil("first");
            assertThat(nextEnding()).isNotDone();
        }
        Breakers.assertCounted(app, "bodies", 1, 0);
        assertBothSlotsAreFree(app, path);
    }

    private static void assertBothSlotsAreFree(App app, String path) throws InterruptedException {
        var metrics = Breakers.of(app, "bodies");
        int successes = metrics.getNumberOfSuccessfulCalls();
        var calls = List.of(app.send(app.request(path)), app.send(app.request(path)));
        List.of(nextEnding(), nextEnding()).forEach(ending -> ending.complete("last"));
        assertThat(calls).allMatch(call -> call.join().statusCode() == 200);
        Breakers.assertCounted(app, "bodies", successes + 2, metrics.getNumberOfFailedCalls());
    }

    private static CompletableFuture<String> nextEnding() throws InterruptedException {
        return Objects.requireNonNull(ENDINGS.poll(5, TimeUnit.SECONDS), "The handler was not called");
    }

    @AfterAll
    static void stop() {
        apps.close();
        upstream.close();
    }
}
