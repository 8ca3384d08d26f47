package dev.sluice.neighbours.responses;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sluice.Limiters;
import dev.sluice.annotation.CircuitProtected;
import dev.sluice.neighbours.App;
import dev.sluice.neighbours.Breakers;
import dev.sluice.neighbours.Connection;
import dev.sluice.neighbours.Library;
import dev.sluice.neighbours.Server;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.cloud.gateway.route.RouteLocator;
import org.springframework.cloud.gateway.route.builder.RouteLocatorBuilder;
import org.springframework.context.annotation.Bean;
import org.springframework.http.ResponseEntity;
import org.springframework.util.StreamUtils;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestMethod;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody;
import reactor.core.publisher.Mono;

/** A client cannot open a breaker by what it does with its own connection, and cannot keep one closed by leaving. */
class ClientFaultsIT {

    private static final Semaphore ENTERED = new Semaphore(0);

    @RestController
    @CircuitProtected(name = "uploads")
    static class ServletUploads {
        @PostMapping("/upload")
        public String upload(InputStream body) {
            ENTERED.release();
            try {
                return StreamUtils.copyToString(body, UTF_8);
            } catch (IOException e) {
                throw new IllegalStateException("Cannot store the upload", e);
            }
        }

        @PostMapping("/callable")
        public Callable<String> callable(InputStream body) {
            return () -> upload(body);
        }

        @GetMapping("/large")
        @CircuitProtected(name = "large", slowCall = "300ms")
        public Mono<byte[]> large() {
            return Mono.delay(Duration.ofMillis(50)).thenReturn(new byte[32 * 1024 * 1024]);
        }

        @GetMapping("/download")
        public StreamingResponseBody download() {
            return out -> {
                for (int i = 0; i < 10_000; i++) {
                    out.write(new byte[64 * 1024]);
                }
            };
        }
    }

    @RestController
    @CircuitProtected(name = "uploads")
    static class ReactiveUploads {
        @PostMapping("/upload")
        public Mono<String> upload(@RequestBody Mono<String> body) {
            return body.doOnSubscribe(reading -> ENTERED.release());
        }

        @PostMapping("/echo")
        public Mono<ResponseEntity<Mono<String>>> echo(@RequestBody Mono<String> body) {
            return Mono.just(ResponseEntity.ok(upload(body)));
        }

        @GetMapping("/later")
        public Mono<String> later() {
            return Mono.delay(Duration.ofMillis(5)).thenReturn("later");
        }
    }

    @RestController
    static class Upstream {
        @PostMapping("/timed/unread")
        public String unread() {
            return "not read";
        }

        @PostMapping("/**")
        public Mono<String> upload(@RequestBody Mono<String> body) {
            return body;
        }

        @RequestMapping(
                path = "/{route}/hang",
                method = {RequestMethod.GET, RequestMethod.POST})
        public Mono<String> hang() {
            ENTERED.release();
            return Mono.never();
        }
    }

    static class Routes {
        @Bean
        @CircuitProtected(name = "timed", timeout = "400ms")
        RouteLocator timed(RouteLocatorBuilder routes) {
            return routes.routes()
                    .route(route -> route.path("/timed/**").uri("http://127.0.0.1:" + upstream.port()))
                    .build();
        }

        @Bean
        @CircuitProtected(name = "reset", window = "2000")
        RouteLocator reset(RouteLocatorBuilder routes) {
            return routes.routes()
                    .route(route -> route.path("/reset/**").uri("http://127.0.0.1:" + upstream.port()))
                    .build();
        }

        @Bean
        @CircuitProtected(name = "slow", slowCall = "200ms")
        RouteLocator slow(RouteLocatorBuilder routes) {
            return routes.routes()
                    .route(route -> route.path("/slow/**").uri("http://127.0.0.1:" + upstream.port()))
                    .build();
        }
    }

    private static final App upstream = App.on(Server.NETTY, Upstream.class).start();

    /** With a pool, a cancelled request can close the connection that the next has just taken, which really fails. */
    private static final App gateway = App.on(Server.NETTY, Routes.class)
            .with(Library.GATEWAY)
            .properties(App.GATEWAY + ".httpclient.pool.type=disabled")
            .start();

    private static final Apps apps =
            new Apps(server -> App.on(server, server.isServlet() ? ServletUploads.class : ReactiveUploads.class)
                    .properties("sluice.breakers.uploads.max-concurrent=1")
                    .start());

    @BeforeEach
    void startAfresh() {
        ENTERED.drainPermits();
        gateway.bean(Limiters.class).resetAll();
    }

    /** WebFlux on Jetty and on Undertow may never tell a handler that its client has gone. */
    static Stream<Server> servers() {
        return Stream.concat(Server.servlet().stream(), Stream.of(Server.NETTY, Server.WEBFLUX_ON_TOMCAT));
    }

    @ParameterizedTest
    @MethodSource("servers")
    void anAbandonedUploadAndABadChunkAreNoFailures(Server server) throws InterruptedException {
        App app = apps.on(server);
        Connection abandoned = app.connect(upload("/upload", "Content-Length: 100") + "some");
        awaitHandler();
        abandoned.close();
        assertNoFailureOnceEnded(app);

        try (Connection garbled = app.connect(upload("/upload", "Transfer-Encoding: chunked") + "4\nsome\n")) {
            awaitHandler();
            garbled.send("zz\n\n").readUntil("\r\n");
        }
        assertNoFailureOnceEnded(app);
    }

    @ParameterizedTest
    @MethodSource("dev.sluice.neighbours.Server#servlet")
    void anAbandonedDownloadIsNoFailure(Server server) {
        App app = apps.on(server);
        // Tomcat drops up to one in a hundred without an event.
        for (int i = 0; i < (server == Server.TOMCAT ? 1000 : 20); i++) {
            await().pollDelay(Duration.ZERO).pollInterval(Duration.ofMillis(1)).until(() -> {
                try (Connection client = app.connect("GET /download HTTP/1.1\nHost: test\n\n")) {
                    return client.status() == 200;
                }
            });
        }
        assertNoFailureOnceEnded(app);
    }

    @Test
    void norIsAnUploadThatACallableReads() throws InterruptedException {
        App app = apps.on(Server.TOMCAT);
        Connection abandoned = app.connect(upload("/callable", "Content-Length: 100") + "some");
        awaitHandler();
        await().pollDelay(Duration.ofMillis(100))
                .until(() -> app.post("/upload", "whole").statusCode() == 503);
        abandoned.close();
        assertNoFailureOnceEnded(app);
    }

    @Test
    void norIsAnUploadThatTheResponsesBodyReads() throws InterruptedException {
        App app = apps.on(Server.NETTY);

        Connection abandoned = app.connect(upload("/echo", "Content-Length: 100") + "some");
        awaitHandler();
        abandoned.close();
        assertNoFailureOnceEnded(app);
    }

    @Test
    void norIsABadChunkOnARoute() {
        for (int i = 0; i < 5; i++) {
            try (Connection garbled =
                    gateway.connect(upload("/timed/unread", "Transfer-Encoding: chunked") + "1\na\nZZ\n")) {
                garbled.readUntil("the end of the connection");
            }
        }
        assertThat(gateway.post("/timed/upload", "whole").statusCode()).isEqualTo(200);
        assertThat(Breakers.of(gateway, "timed").getNumberOfFailedCalls()).isZero();
    }

    @Test
    void norIsAResetAtAnyMomentOnARoute() {
        Random random = new Random(1);
        for (int i = 0; i < 1500; i++) {
            Connection client = gateway.connect(upload("/reset/upload", "Content-Length: 5") + "whole");
            LockSupport.parkNanos(random.nextInt(1_500_000));
            client.reset();
        }
        assertThat(gateway.post("/reset/upload", "whole").statusCode()).isEqualTo(200);
        assertThat(Breakers.of(gateway, "reset").getNumberOfFailedCalls()).isZero();
    }

    @ParameterizedTest
    @MethodSource("dev.sluice.neighbours.Server#reactive")
    void norIsAResetBeforeAHandlersAnswer(Server server) {
        App app = apps.on(server);
        for (int i = 0; i < 20; i++) {
            Connection client = app.connect("GET /later HTTP/1.1\nHost: test\n\n");
            LockSupport.parkNanos(i * 500_000L);
            client.reset();
        }
        assertNoFailureOnceEnded(app);
    }

    @Test
    void aSlowReaderIsNoSlowCall() {
        App app = apps.on(Server.TOMCAT);
        try (Connection client = app.connect("GET /large HTTP/1.1\nHost: test\n\n")) {
            assertThat(client.status()).isEqualTo(200);
            await().during(Duration.ofMillis(400))
                    .until(() -> Breakers.of(app, "large").getNumberOfBufferedCalls() == 0);
        }
        Breakers.assertCounted(app, "large", 1, 0);
        assertThat(Breakers.of(app, "large").getNumberOfSlowCalls()).isZero();
    }

    @Test
    void aTimeoutCountsAgainstAHangingUpstreamButNotAStalledUpload() {
        try (Connection stalled = gateway.connect(upload("/timed/upload", "Content-Length: 100") + "some")) {
            assertThat(stalled.status()).isEqualTo(504);
        }
        Breakers.assertCounted(gateway, "timed", 0, 0);

        assertThat(gateway.post("/timed/hang", "{}").statusCode()).isEqualTo(504);
        Breakers.assertCounted(gateway, "timed", 0, 1);
    }

    @Test
    void aSlowUploadIsNoSlowCall() {
        assertThat(gateway.post("/slow/upload", "warm-up").statusCode()).isEqualTo(200);
        Breakers.assertCounted(gateway, "slow", 1, 0);
        gateway.bean(Limiters.class).resetAll();

        try (Connection client = gateway.connect(upload("/slow/upload", "Content-Length: 8") + "some")) {
            assertNothingCountedFor(Duration.ofMillis(400));
            assertThat(client.send("more").status()).isEqualTo(200);
        }
        Breakers.assertCounted(gateway, "slow", 1, 0);
        assertThat(Breakers.of(gateway, "slow").getNumberOfSlowCalls()).isZero();
    }

    @Test
    void aCallThatIsGivenUpWhenAlreadySlowIsSlow() throws InterruptedException {
        Connection impatient = gateway.connect("GET /slow/hang HTTP/1.1\nHost: test\n\n");
        awaitHandler();
        assertNothingCountedFor(Duration.ofMillis(300));
        impatient.close();

        Breakers.assertCounted(gateway, "slow", 1, 0);
        assertThat(Breakers.of(gateway, "slow").getNumberOfSlowCalls()).isOne();
    }

    private static void assertNothingCountedFor(Duration time) {
        await().during(time).until(() -> Breakers.of(gateway, "slow").getNumberOfBufferedCalls() == 0);
    }

    /** The one slot is free again only when the call before has been settled. */
    private static void assertNoFailureOnceEnded(App app) {
        await().pollInterval(Duration.ofMillis(20))
                .until(() -> app.post("/upload", "whole").statusCode() == 200);
        ENTERED.drainPermits();
        await().during(Duration.ofMillis(50))
                .pollInterval(Duration.ofMillis(10))
                .atMost(Duration.ofSeconds(1))
                .untilAsserted(() -> assertThat(Breakers.of(app, "uploads").getNumberOfFailedCalls())
                        .isZero());
    }

    private static void awaitHandler() throws InterruptedException {
        assertThat(ENTERED.tryAcquire(5, TimeUnit.SECONDS))
                .as("the handler was called")
                .isTrue();
    }

    private static String upload(String path, String framing) {
        return "POST " + path + " HTTP/1.1\nHost: test\nContent-Type: text/plain\n" + framing + "\n\n";
    }

    @AfterAll
    static void stop() {
        apps.close();
        gateway.close();
        upstream.close();
    }
}
