package dev.sluice.neighbours.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.annotation.CircuitProtected;
import dev.sluice.annotation.RateLimited;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpUpgradeHandler;
import jakarta.servlet.http.WebConnection;
import java.io.IOException;
import java.time.Duration;
import java.util.Iterator;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.springframework.context.annotation.Bean;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.request.async.DeferredResult;
import org.springframework.web.reactive.config.WebFluxConfigurer;
import org.springframework.web.reactive.handler.SimpleUrlHandlerMapping;
import org.springframework.web.reactive.socket.WebSocketHandler;
import org.springframework.web.reactive.socket.server.WebSocketService;
import org.springframework.web.reactive.socket.server.support.HandshakeWebSocketService;
import org.springframework.web.reactive.socket.server.upgrade.ReactorNettyRequestUpgradeStrategy;
import org.springframework.web.servlet.mvc.method.annotation.SseEmitter;
import org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Handlers of each kind, whose work lasts until the test ends it. A stream sends "first", then a heartbeat, and then
 * "last". Under {@code /annotated} they have the limit of that name, and elsewhere they have none.
 */
final class Exports {

    static final String USER = "User";
    private static final String VIA = "/{via:annotated|paths|open}";
    private static final String ANNOTATED = "pathVar['via'] == 'annotated'";
    private static final String EVENTS = "text/event-stream";
    private static final Map<String, CompletableFuture<String>> WORK = new ConcurrentHashMap<>();

    private Exports() {}

    /** What all of a user's calls wait for. */
    static CompletableFuture<String> work(String user) {
        return WORK.computeIfAbsent(user, key -> new CompletableFuture<>());
    }

    /** A copy, since a cancellation must not end the other calls' work. */
    private static Mono<String> result(String user) {
        return Mono.fromFuture(work(user).copy());
    }

    /** The heartbeat is how a servlet container notices that the client has gone. */
    private static Flux<String> stream(String user) {
        return Flux.interval(Duration.ZERO, Duration.ofMillis(10))
                .onBackpressureBuffer()
                .takeUntil(tick -> work(user).isDone())
                .map(tick -> tick == 0 ? "first" : "beat")
                .concatWith(result(user));
    }

    @RestController
    @RateLimited(name = "annotated", condition = ANNOTATED)
    static class Mvc {

        @GetMapping(VIA + "/plain")
        public String plain(@RequestHeader(USER) String user) {
            return work(user).join();
        }

        @GetMapping(VIA + "/future")
        public CompletableFuture<String> future(@RequestHeader(USER) String user) {
            return work(user).copy();
        }

        @GetMapping(VIA + "/deferred")
        public DeferredResult<String> deferred(@RequestHeader(USER) String user) {
            DeferredResult<String> later = new DeferredResult<>();
            result(user).subscribe(later::setResult, later::setErrorResult);
            return later;
        }

        @GetMapping(VIA + "/emitter")
        public SseEmitter emitter(@RequestHeader(USER) String user) {
            SseEmitter emitter = new SseEmitter();
            Disposable events = stream(user)
                    .takeWhile(event -> send(emitter, event))
                    .filter("last"::equals)
                    .subscribe(last -> emitter.complete(), emitter::completeWithError);
            emitter.onCompletion(events::dispose);
            emitter.onError(gone -> events.dispose());
            return emitter;
        }

        private static boolean send(SseEmitter emitter, String event) {
            try {
                emitter.send(event);
                return true;
            } catch (IOException | IllegalStateException gone) {
                return false;
            }
        }

        @GetMapping(VIA + "/body")
        public StreamingResponseBody body(@RequestHeader(USER) String user, HttpServletResponse response) {
            return out -> {
                try (Stream<String> events = stream(user).toStream()) {
                    for (Iterator<String> each = events.iterator(); each.hasNext(); ) {
                        out.write(each.next().getBytes(UTF_8));
                        response.flushBuffer();
                    }
                }
            };
        }

        @GetMapping(VIA + "/socket")
        public void socket(HttpServletRequest request, HttpServletResponse response) throws Exception {
            request.upgrade(Silent.class);
        }

        @GetMapping(VIA + "/late-deferred")
        public DeferredResult<String> lateDeferred() {
            return new DeferredResult<>(10L);
        }

        @GetMapping(VIA + "/late-emitter")
        public SseEmitter lateEmitter() {
            return new SseEmitter(10L);
        }

        @GetMapping(VIA + "/late-future")
        @CircuitProtected(timeout = "10ms")
        public CompletableFuture<String> lateFuture(@RequestHeader(USER) String user) {
            return work(user).copy();
        }
    }

    @RestController
    @RateLimited(name = "annotated", condition = ANNOTATED)
    static class WebFlux {

        private final Map<String, Integer> tries = new ConcurrentHashMap<>();

        @GetMapping(VIA + "/mono")
        public Mono<String> mono(@RequestHeader(USER) String user) {
            return result(user);
        }

        @GetMapping(path = VIA + "/flux", produces = EVENTS)
        public Flux<String> flux(@RequestHeader(USER) String user) {
            return stream(user);
        }

        /** Fails a user's first try. */
        @GetMapping(path = VIA + "/flaky", produces = EVENTS)
        public Mono<ResponseEntity<Flux<String>>> flaky(@RequestHeader(USER) String user) {
            return Mono.just(
                    tries.merge(user, 1, Integer::sum) == 1
                            ? ResponseEntity.status(500).build()
                            : ResponseEntity.ok(stream(user)));
        }

        @GetMapping(VIA + "/broken")
        public Mono<ResponseEntity<Void>> broken() {
            return Mono.just(ResponseEntity.status(500).build());
        }

        @GetMapping(VIA + "/late-mono")
        @CircuitProtected(timeout = "10ms")
        public Mono<String> lateMono() {
            return Mono.never();
        }
    }

    /** Keeps an upgraded connection open, as Tomcat's WebSockets do. */
    public static class Silent implements HttpUpgradeHandler {

        @Override
        public void init(WebConnection connection) {}

        @Override
        public void destroy() {}
    }

    /** A WebSocket that the server closes when the user's work ends. */
    static class Sockets implements WebFluxConfigurer {

        @Bean
        SimpleUrlHandlerMapping socketMapping() {
            WebSocketHandler handler = session -> Mono.firstWithSignal(
                    session.receive().then(),
                    result(session.getHandshakeInfo().getHeaders().getFirst(USER))
                            .then());
            return new SimpleUrlHandlerMapping(Map.of("/paths/socket", handler, "/open/socket", handler), -1);
        }

        /** Spring would choose another server that is on the class path. */
        @Override
        public WebSocketService getWebSocketService() {
            return new HandshakeWebSocketService(new ReactorNettyRequestUpgradeStrategy());
        }
    }
}
