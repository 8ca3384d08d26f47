package dev.sluice.neighbours.redis;

import static dev.sluice.neighbours.gateway.Routes.filter;
import static dev.sluice.neighbours.redis.Exports.USER;
import static dev.sluice.neighbours.redis.Exports.work;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sluice.annotation.Algorithm;
import dev.sluice.internal.redis.RedisServer;
import dev.sluice.internal.store.Charge;
import dev.sluice.internal.store.Quota;
import dev.sluice.internal.store.QuotaOptions;
import dev.sluice.internal.store.Rate;
import dev.sluice.internal.store.Store;
import dev.sluice.internal.store.StoreRequest;
import dev.sluice.neighbours.App;
import dev.sluice.neighbours.Connection;
import dev.sluice.neighbours.Library;
import dev.sluice.neighbours.Server;
import dev.sluice.neighbours.gateway.Routes;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.cloud.gateway.filter.FilterDefinition;
import org.springframework.cloud.gateway.route.RouteDefinition;

/** Each kind of handler, route and path holds a slot in Redis for just as long as its call lasts. */
class ConcurrentCallsIT {

    private static final List<String> STREAMS = List.of("emitter", "body", "flux", "flaky", "broken");
    private static final AtomicInteger users = new AtomicInteger();
    private static RedisServer redis;
    private static App mvc;
    private static App gateway;

    /** The limit's name is the path's first segment. */
    record Target(App app, String limit, String handler) {

        boolean streams() {
            return STREAMS.contains(handler);
        }

        Connection call(String user) {
            return app.connect("GET /%s/%s HTTP/1.1\nHost: test\nConnection: close\n%s: %s\n\n"
                    .formatted(limit, handler, USER, user));
        }

        CompletableFuture<Long> slots(String user) {
            Quota slots = new Quota(limit, Algorithm.SLIDING_WINDOW, Rate.BOUNDLESS)
                    .with(QuotaOptions.NONE.withConcurrent(2))
                    .slots();
            return app.bean(Store.class)
                    .submit(StoreRequest.peek(List.of(new Charge(slots, user, 1))))
                    .thenApply(verdict -> verdict.first().used());
        }

        void awaitSlots(String user, long held) {
            await().pollDelay(Duration.ZERO)
                    .pollInterval(Duration.ofMillis(5))
                    .atMost(Duration.ofSeconds(5))
                    .untilAsserted(() -> assertThat(slots(user).join())
                            .as("slots of %s for %s", this, user)
                            .isEqualTo(held));
        }

        @Override
        public String toString() {
            return (app == mvc ? "MVC /" : "WebFlux /") + limit + "/" + handler;
        }
    }

    @BeforeAll
    static void start() {
        redis = RedisServer.start();
        // On Boot 2.7 a stream whose client has gone can write to, and end, the next response that reuses its
        // processor.
        mvc = start(App.on(Server.TOMCAT, Exports.Mvc.class, ServletSockets.class)
                .with(Library.WEBSOCKET)
                .properties("server.tomcat.processor-cache=0"));
        gateway = start(Routes.gateway(Exports.WebFlux.class, Exports.Sockets.class));
        route("route", limit("route"));
        route("before", limit("before"), "Retry=1");
        route("after", "Retry=1", limit("after"));
        route("fallback", limit("fallback"), filter("CircuitProtected", "fallback", "forward:/open/flux"));
        route("timeout", limit("timeout"), filter("CircuitProtected", "timeout", "10ms"));
        gateway.bean(Routes.class).refresh();
    }

    private static App start(App.Builder app) {
        for (String limit : List.of("annotated", "paths")) {
            app.properties(
                    "sluice.limits." + limit + ".concurrent=2", "sluice.limits." + limit + ".key=header['User']");
        }
        return app.with(redis)
                .properties(
                        "sluice.namespace=exports",
                        "sluice.limits.paths.paths=/paths/**",
                        "sluice.defaults.breaker.window=10000",
                        "sluice.defaults.breaker.minimum-calls=10000")
                .start();
    }

    private static FilterDefinition limit(String name) {
        return filter("RateLimited", "name", name, "concurrent", "2", "key", "header['User']");
    }

    /** The upstream is the gateway's own handlers, where they have no limit. */
    private static void route(String id, Object... filters) {
        RouteDefinition route = gateway.bean(Routes.class)
                .define(
                        id,
                        Stream.concat(Stream.of("SetPath=/open/{item}"), Stream.of(filters))
                                .toArray());
        route.setUri(URI.create("http://127.0.0.1:" + gateway.port()));
    }

    @AfterAll
    static void stop() {
        mvc.close();
        gateway.close();
        redis.close();
    }

    static List<Target> targets() {
        List<Target> targets = new ArrayList<>();
        for (String limit : List.of("annotated", "paths")) {
            Stream.of("plain", "future", "deferred", "emitter", "body")
                    .forEach(handler -> targets.add(new Target(mvc, limit, handler)));
        }
        for (String limit : List.of("annotated", "paths", "route")) {
            Stream.of("mono", "flux").forEach(handler -> targets.add(new Target(gateway, limit, handler)));
        }
        targets.add(new Target(gateway, "before", "flaky"));
        targets.add(new Target(gateway, "after", "flaky"));
        targets.add(new Target(gateway, "fallback", "broken"));
        return targets;
    }

    static List<Target> lateTargets() {
        return List.of(
                new Target(mvc, "annotated", "late-deferred"),
                new Target(mvc, "annotated", "late-emitter"),
                new Target(mvc, "paths", "late-deferred"),
                new Target(mvc, "paths", "late-emitter"),
                new Target(gateway, "annotated", "late-mono"),
                new Target(gateway, "paths", "late-mono"),
                new Target(gateway, "timeout", "mono"));
    }

    @ParameterizedTest
    @MethodSource("targets")
    void aThirdCallIsRefusedUntilTheLastByte(Target target) {
        String user = newUser();
        try (Connection first = begin(target, user, 1);
                Connection second = begin(target, user, 2)) {
            long start = System.nanoTime();
            try (Connection third = target.call(user)) {
                assertThat(third.readUntil("\r\n\r\n"))
                        .startsWith("HTTP/1.1 429")
                        .contains("\r\nRetry-After: 1\r\n");
            }
            assertThat(Duration.ofNanos(System.nanoTime() - start))
                    .as("the time in which a slot could still come free")
                    .isGreaterThanOrEqualTo(Duration.ofMillis(25));
            assertThat(target.slots(user).join()).isEqualTo(2);

            work(user).complete("last");
            assertThat(List.of(first.readUntil("last"), second.readUntil("last")))
                    .allMatch(body -> body.endsWith("last"));
            target.awaitSlots(user, 0);
        }
    }

    @ParameterizedTest
    @MethodSource("targets")
    void anErrorFreesTheSlot(Target target) {
        String user = newUser();
        try (Connection unused = begin(target, user, 1)) {
            fail(user);
            target.awaitSlots(user, 0);
        }
    }

    /** A servlet container only notices a hang-up when it writes. Until then the work goes on, and keeps its slot. */
    @ParameterizedTest
    @MethodSource("targets")
    void aHangUpFreesTheSlot(Target target) {
        String user = newUser();
        begin(target, user, 1).reset();
        if (target.app == mvc && !target.streams()) {
            work(user).complete("last");
        }
        target.awaitSlots(user, 0);
    }

    /** Together, since Tomcat looks for timeouts once a second. */
    @Test
    void aTimeoutFreesTheSlot() {
        Map<Target, String> calls = lateTargets().stream().collect(Collectors.toMap(late -> late, late -> newUser()));
        Map<Target, Connection> clients = new HashMap<>();
        calls.forEach((target, user) -> clients.put(target, target.call(user)));
        clients.forEach((target, client) -> {
            try (client) {
                assertThat(client.status()).as("%s", target).isEqualTo(target.app == mvc ? 503 : 504);
                target.awaitSlots(calls.get(target), 0);
            }
        });
    }

    @Test
    void aFutureThatOutlastsItsTimeoutKeepsItsSlot() {
        Target target = new Target(mvc, "annotated", "late-future");
        String user = newUser();
        assertThat(mvc.get("/annotated/late-future", USER, user).statusCode()).isEqualTo(504);
        assertThat(target.slots(user).join()).isEqualTo(1);
        work(user).complete("last");
        target.awaitSlots(user, 0);
    }

    @ParameterizedTest
    @ValueSource(strings = {"paths", "route"})
    void aWebSocketKeepsItsSlotUntilItCloses(String limit) {
        Target target = new Target(gateway, limit, "socket");
        String user = newUser();
        Connection first = openSocket(target, user, 101);
        Connection second = openSocket(target, user, 101);
        openSocket(target, user, 429).close();

        first.reset();
        target.awaitSlots(user, 1);
        try (Connection third = openSocket(target, user, 101)) {
            second.close();
            target.awaitSlots(user, 1);
            work(user).complete("last");
            third.readUntil("the end of the connection");
            target.awaitSlots(user, 0);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"paths", "route"})
    void aHandshakeThatFailsFreesItsSlot(String limit) {
        Target target = new Target(gateway, limit, "socket");
        String user = newUser();
        try (Connection client = handshake(target, user, 99)) {
            assertThat(client.status()).isEqualTo(426);
            target.awaitSlots(user, 0);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"handler", "stomp"})
    void aServletWebSocketKeepsItsSlotUntilTheClientLeaves(String endpoint) {
        Target target = new Target(mvc, "paths", endpoint);
        String user = newUser();
        Connection first = openSocket(target, user, 101);
        Connection second = openSocket(target, user, 101);
        openSocket(target, user, 429).close();

        first.reset();
        target.awaitSlots(user, 1);
        second.close();
        target.awaitSlots(user, 0);
    }

    @Test
    void aServletWebSocketKeepsItsSlotUntilTheServerClosesIt() {
        Target target = new Target(mvc, "paths", "handler");
        String user = newUser();
        try (Connection unused = openSocket(target, user, 101)) {
            target.awaitSlots(user, 1);
            work(user).complete("last");
            target.awaitSlots(user, 0);
        }
    }

    @Test
    void aServletWebSocketWhoseHandlerFailsFreesItsSlot() {
        Target target = new Target(mvc, "paths", "handler");
        String user = newUser();
        fail(user);
        try (Connection unused = openSocket(target, user, 101)) {
            target.awaitSlots(user, 0);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"handler", "stomp"})
    void aServletHandshakeThatFailsFreesItsSlot(String endpoint) {
        Target target = new Target(mvc, "paths", endpoint);
        String user = newUser();
        try (Connection client = handshake(target, user, 99)) {
            assertThat(client.status()).isEqualTo(426);
            target.awaitSlots(user, 0);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"handler", "stomp"})
    void aServletWebSocketStillRefusesOtherOrigins(String endpoint) {
        Target target = new Target(mvc, "paths", endpoint);
        String user = newUser();
        assertThat(mvc.get("/paths/" + endpoint, USER, user, "Origin", "http://other.example")
                        .statusCode())
                .isEqualTo(403);
        target.awaitSlots(user, 0);
    }

    /** Without Spring's WebSocket support, nothing says when the connection closes. */
    @Test
    void anUpgradedServletConnectionHoldsNoSlot() {
        Target target = new Target(mvc, "paths", "socket");
        String user = newUser();
        try (Connection unused = openSocket(target, user, 101)) {
            target.awaitSlots(user, 0);
        }
    }

    /** Each call has a key of its own, so all are admitted. A slot that was not freed would be renewed for ever. */
    @Test
    void thousandsOfMixedEndingsLeaveNoSlotHeld() {
        Random random = new Random(15);
        List<Target> targets = targets();
        List<Target> late =
                lateTargets().stream().filter(target -> target.app == gateway).toList();
        Map<String, Target> calls = new HashMap<>();
        List<CompletableFuture<Void>> clients = new ArrayList<>();
        ExecutorService threads = Executors.newFixedThreadPool(Clients.COUNT);
        try {
            for (int i = 0; i < 2000; i++) {
                Ending ending = Clients.pick(random, List.of(Ending.values()));
                Target target = Clients.pick(random, ending == Ending.TIMEOUT ? late : targets);
                String user = newUser();
                calls.put(user, target);
                clients.add(CompletableFuture.runAsync(() -> play(target, user, ending), threads));
            }
            clients.forEach(CompletableFuture::join);
        } finally {
            threads.shutdownNow();
        }
        await().pollDelay(Duration.ZERO).atMost(Duration.ofSeconds(5)).untilAsserted(() -> {
            Map<String, CompletableFuture<Long>> slots = new HashMap<>();
            calls.forEach((user, target) -> slots.put(user, target.slots(user)));
            assertThat(calls.entrySet())
                    .filteredOn(call -> slots.get(call.getKey()).join() > 0)
                    .isEmpty();
        });
    }

    enum Ending {
        LAST_BYTE,
        ERROR,
        TIMEOUT,
        HANG_UP_AT_ONCE,
        HANG_UP_LATER
    }

    private static void play(Target target, String user, Ending ending) {
        try (Connection client = target.call(user)) {
            switch (ending) {
                case LAST_BYTE -> {
                    work(user).complete("last");
                    assertThat(client.readUntil("last")).as("%s", target).endsWith("last");
                }
                case ERROR -> {
                    if (target.streams()) {
                        client.readUntil("first");
                    }
                    fail(user);
                    client.readUntil("\r\n");
                }
                case TIMEOUT -> assertThat(client.status()).isEqualTo(504);
                case HANG_UP_AT_ONCE, HANG_UP_LATER -> {
                    if (ending == Ending.HANG_UP_LATER) {
                        awaitRunning(target, user, client, 1);
                    }
                    client.reset();
                    if (target.app == mvc && !target.streams()) {
                        work(user).complete("last");
                    }
                }
            }
        }
    }

    /** Makes the user's nth call, and waits until it runs. */
    private static Connection begin(Target target, String user, int nth) {
        Connection client = target.call(user);
        awaitRunning(target, user, client, nth);
        return client;
    }

    private static void awaitRunning(Target target, String user, Connection client, int nth) {
        if (target.streams()) {
            assertThat(client.readUntil("beat")).as("%s", target).startsWith("HTTP/1.1 200");
        }
        target.awaitSlots(user, nth);
    }

    private static Connection openSocket(Target target, String user, int status) {
        Connection client = handshake(target, user, 13);
        assertThat(client.status()).isEqualTo(status);
        return client;
    }

    private static Connection handshake(Target target, String user, int version) {
        return target.app.connect("""
                GET /%s/%s HTTP/1.1
                Host: test
                Connection: Upgrade
                Upgrade: websocket
                Sec-WebSocket-Version: %d
                Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==
                User: %s

                """.formatted(target.limit, target.handler, version, user));
    }

    private static void fail(String user) {
        Exception failure = new IllegalStateException("The export failed");
        // The servers log hundreds of these.
        failure.setStackTrace(new StackTraceElement[0]);
        work(user).completeExceptionally(failure);
    }

    private static String newUser() {
        return "user" + users.incrementAndGet();
    }
}
