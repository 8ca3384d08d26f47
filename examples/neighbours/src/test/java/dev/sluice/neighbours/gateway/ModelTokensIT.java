package dev.sluice.neighbours.gateway;

import static dev.sluice.neighbours.gateway.Routes.filter;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sluice.Limiters;
import dev.sluice.gateway.SluiceFilters;
import dev.sluice.internal.redis.RedisServer;
import dev.sluice.neighbours.App;
import dev.sluice.neighbours.Breakers;
import dev.sluice.neighbours.Connection;
import dev.sluice.neighbours.gateway.MockModel.Reply;
import dev.sluice.neighbours.gateway.MockModel.Request;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.zip.GZIPOutputStream;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.cloud.context.environment.EnvironmentChangeEvent;
import org.springframework.cloud.gateway.filter.FilterDefinition;
import org.springframework.cloud.gateway.filter.GatewayFilter;
import org.springframework.cloud.gateway.route.RouteLocator;
import org.springframework.cloud.gateway.route.builder.RouteLocatorBuilder;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.MapPropertySource;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/** What a call to a language model is charged, however it is sent and however it ends. Each test has its own key. */
class ModelTokensIT {

    /** 42 bytes, which count as 14 tokens. */
    private static final String REQUEST = "{\"prompt\":\"Say hello to\",\"max_tokens\":100}";

    private static final long RESERVED = 114;
    private static final long REPORTED = 18;

    private static final String USAGE = "\"usage\":{\"prompt_tokens\":11,\"completion_tokens\":7,\"total_tokens\":18}";
    private static final String CHAT = "{\"choices\":[{\"message\":{\"content\":\"Hello\"}}]," + USAGE + "}";
    private static final String LAST_EVENT = "data: {\"choices\":[]," + USAGE + "}\n\n";
    private static final String RESPONSE = "{\"usage\":{\"input_tokens\":11,\"output_tokens\":7,\"total_tokens\":18}}";

    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private static final MockModel model = new MockModel();
    private static App app;

    private final String key = UUID.randomUUID().toString();

    @RestController
    static class Beans {
        @Bean
        RouteLocator locator(RouteLocatorBuilder routes) {
            GatewayFilter llm = SluiceFilters.rateLimited("llm");
            GatewayFilter ended = SluiceFilters.rateLimited("ended");
            return routes.routes()
                    .route(
                            "rewritten",
                            route -> route.path("/rewritten")
                                    .filters(f -> f.filter(llm)
                                            .filter(ended)
                                            .modifyResponseBody(
                                                    String.class, String.class, (exchange, body) -> Mono.just("{}")))
                                    .uri(model.url()))
                    .build();
        }

        @PostMapping("/echo")
        String echo(@RequestBody String body) {
            return body;
        }
    }

    @BeforeAll
    static void start() throws IOException {
        app = Routes.gateway(Beans.class)
                .properties(limit("llm", "10000000/1h", "tokens.estimate", "tokens.total"))
                .properties(limit("small", "200/1h", "tokens.estimate", "tokens.total"))
                .properties(limit("afterwards", "10000000/1h", "1", "tokens.input + 1000 * tokens.output"))
                .properties(limit("live", "10000000/1h", "1", "1"))
                // Shows when a call has been settled, even if its reservation stands.
                .properties(limit("ended", "10/1h", "1", "2"))
                .start();
        FilterDefinition retry = filter("Retry", "retries", "1", "methods", "POST");
        FilterDefinition toEcho = filter("CircuitProtected", "fallback", "forward:/echo");
        FilterDefinition opens = filter("CircuitProtected", "consecutiveFailures", "1", "fallback", "forward:/echo");
        String llm = "RateLimited=llm";
        String ended = "RateLimited=ended";
        String nobody = "http://127.0.0.1:" + RedisServer.freePort();
        route("chat", model.url(), llm, ended);
        route("small", model.url(), "RateLimited=small", ended);
        route("afterwards", model.url(), "RateLimited=afterwards", ended);
        route("live", model.url(), "RateLimited=live", ended);
        route("retry-first", model.url(), retry, llm, ended);
        route("retry-last", model.url(), llm, ended, retry);
        route("cache-first", model.url(), filter("CacheRequestBody", "bodyClass", "java.lang.String"), llm, ended);
        route("cache-last", model.url(), llm, ended, filter("CacheRequestBody", "bodyClass", "java.lang.String"));
        route("to-echo", model.url(), llm, ended, toEcho);
        route("to-backup", model.url(), llm, ended, filter("CircuitProtected", "fallback", "forward:/backup"));
        route("backup", model.url());
        route(
                "opens-to-backup",
                model.url(),
                llm,
                ended,
                filter("CircuitProtected", "consecutiveFailures", "1", "openFor", "1h", "fallback", "forward:/backup"));
        route("opens-at-once", nobody, llm, ended, opens);
        route("impatient", model.url(), llm, ended, filter("CircuitProtected", "timeout", "200ms"));
        route("too-large", model.url(), llm, ended, filter("RequestSize", "maxSize", "10B"));
        route("nobody", nobody, llm, ended);
        route("opens", nobody, llm, ended, "AddRequestHeader=Between, stages", opens);
        app.bean(Routes.class).refresh();
    }

    private static String[] limit(String name, String rate, String cost, String actualCost) {
        return List.of(
                        "algo=sliding-window",
                        "key=header['Key']",
                        "rate=" + rate,
                        "cost=" + cost,
                        "actual-cost=" + actualCost)
                .stream()
                .map(setting -> "sluice.limits." + name + "." + setting)
                .toArray(String[]::new);
    }

    private static void route(String id, String upstream, Object... filters) {
        app.bean(Routes.class).define(id, filters).setUri(URI.create(upstream));
    }

    @AfterAll
    static void stop() {
        app.close();
        model.close();
    }

    static List<Named<String>> formats() {
        return List.of(
                Named.of("chat", CHAT),
                Named.of("chat stream", text("Hello") + LAST_EVENT + "data: [DONE]\n\n"),
                Named.of("response", RESPONSE),
                Named.of("response stream", """
                        event: response.output_text.delta
                        data: {"type":"response.output_text.delta","delta":"Hello"}

                        event: response.completed
                        data: {"type":"response.completed","response":%s}

                        """.formatted(RESPONSE)),
                Named.of("message", """
                        {"usage":{"input_tokens":6,"cache_read_input_tokens":5,"output_tokens":7}}"""),
                Named.of("message stream", """
                        event: message_start
                        data: {"type":"message_start","message":{"usage":{"input_tokens":11,"output_tokens":1}}}

                        event: content_block_delta
                        data: {"type":"content_block_delta","delta":{"type":"text_delta","text":"Hello"}}

                        event: message_delta
                        data: {"type":"message_delta","delta":{"stop_reason":"end_turn"},"usage":{"output_tokens":7}}

                        """));
    }

    @ParameterizedTest
    @MethodSource("formats")
    void eachFormatIsChargedAsReportedWhenItComesByteByByte(String body) {
        model.answer(key, byteByByte(body, body.getBytes(UTF_8)));

        assertThat(post("/chat", REQUEST).body()).isEqualTo(body);
        assertThat(model.requests(key)).containsExactly(new Request(REQUEST, "none"));
        assertCharged("llm", REPORTED);
    }

    @ParameterizedTest
    @MethodSource("formats")
    void eachFormatIsReadWhenCompressedAndOnlyReadableEncodingsAreOffered(String body) throws Exception {
        ByteArrayOutputStream gzip = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(gzip)) {
            out.write(body.getBytes(UTF_8));
        }
        model.answer(
                key, reply -> byteByByte(body, gzip.toByteArray()).apply(reply.header("Content-Encoding", "gzip")));

        HttpRequest request =
                request("/chat").header("Accept-Encoding", "br, gzip, zstd").build();
        assertThat(HTTP.send(request, HttpResponse.BodyHandlers.ofByteArray()).body())
                .isEqualTo(gzip.toByteArray());
        assertThat(model.requests(key)).containsExactly(new Request(REQUEST, "gzip"));
        assertCharged("llm", REPORTED);
    }

    @Test
    void anEventArrivesBeforeTheNextIsSentAndTheReservationIsHeldMeanwhile() {
        Sinks.One<String> last = Sinks.one();
        model.answer(key, events(Flux.just(text("Hello")).concatWith(last.asMono())));

        try (Connection client = open("/small")) {
            assertThat(client.readUntil("Hello")).endsWith("Hello");
            assertThat(used("small")).isEqualTo(RESERVED);
            assertThat(post("/small", REQUEST).statusCode()).isEqualTo(429);
            last.tryEmitValue(LAST_EVENT);
            assertCharged("small", REPORTED);
        }
    }

    @Test
    void anEarlyHangUpCostsTheReservation() {
        hangUpAfter(text("Hello"), "Hello");
        assertCharged("llm", RESERVED);
    }

    @Test
    void aLateHangUpCostsWhatWasStreamed() {
        hangUpAfter(text("x".repeat(597) + "end"), "end");
        assertCharged("llm", 14 + 200);
    }

    @Test
    void aHangUpAfterTheReportCostsWhatWasReported() {
        hangUpAfter(text("Hello") + LAST_EVENT, "18}}");
        assertCharged("llm", REPORTED);
    }

    @ParameterizedTest
    @CsvSource({"/chat, llm, 114", "/afterwards, afterwards, 1"})
    void aHangUpBeforeTheResponseCostsTheReservation(String path, String limit, long reserved) {
        model.answer(key, reply -> Mono.never());
        Connection client = open(path);
        soon().until(() -> model.requests(key).size() == 1);
        client.reset();
        assertCharged(limit, reserved);
    }

    @Test
    void aStreamWithNoReportCostsTheReservationOrWhatWasStreamed() {
        model.answer(key, events(Flux.just(text("Hello"))), events(Flux.just(text("x".repeat(600)))));

        post("/chat", REQUEST);
        assertCharged("llm", RESERVED);
        post("/chat", REQUEST);
        soon().untilAsserted(() -> assertThat(used("llm")).isEqualTo(RESERVED + 14 + 200));
    }

    @Test
    void aStreamThatBreaksCostsWhatWasStreamed() {
        Sinks.One<String> rest = Sinks.one();
        model.answer(key, events(Flux.just(text("x".repeat(597) + "end")).concatWith(rest.asMono())));

        try (Connection client = open("/chat")) {
            client.readUntil("end");
            rest.tryEmitError(new IOException("The model has crashed"));
            assertCharged("llm", 14 + 200);
        }
    }

    @Test
    void withoutAReservationTheInputIsStillEstimatedFromABodyOfUnknownLength() {
        model.answer(key, events(Flux.just(text("Hello!"))));
        postChunked("/afterwards", REQUEST);
        assertCharged("afterwards", 14 + 1000 * 2);
    }

    @ParameterizedTest
    @ValueSource(ints = {400, 429, 500})
    void anErrorResponseCostsNothing(int status) {
        model.answer(key, json(status, "{\"error\":{}}"));
        assertThat(post("/chat", REQUEST).statusCode()).isEqualTo(status);
        assertCharged("llm", 0);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/nobody", "/too-large"})
    void aRequestThatNeverReachesTheModelCostsNothing(String path) {
        assertThat(post(path, REQUEST).statusCode()).isEqualTo(path.equals("/nobody") ? 500 : 413);
        assertCharged("llm", 0);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/opens", "/opens-at-once"})
    void aBreakersRefusalCostsNothing(String path) {
        assertThat(app.post(path, REQUEST, "Key", "the one that opens it").body())
                .isEqualTo(REQUEST);
        assertThat(post(path, REQUEST).body()).isEqualTo(REQUEST);
        assertCharged("llm", 0);
    }

    @Test
    void whileABreakerIsOpenTheBackupDecidesTheCost() {
        model.answer("the opener", json(503, "{}"), json(200, CHAT));
        assertThat(app.post("/opens-to-backup", REQUEST, "Key", "the opener").body())
                .isEqualTo(CHAT);
        model.answer(key, json(200, CHAT));
        assertThat(post("/opens-to-backup", REQUEST).body()).isEqualTo(CHAT);
        assertThat(Breakers.of(app, "opens-to-backup").getNumberOfNotPermittedCalls())
                .isOne();
        assertCharged("llm", REPORTED);
    }

    @Test
    void aTimeoutCostsTheReservation() {
        model.answer(key, reply -> Mono.never());
        assertThat(post("/impatient", REQUEST).statusCode()).isEqualTo(504);
        assertCharged("llm", RESERVED);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/retry-first", "/retry-last", "/to-backup"})
    void aSecondAttemptGetsTheSameBodyAndIsChargedOnce(String path) {
        model.answer(key, json(503, "{}"), json(200, CHAT));

        assertThat(post(path, REQUEST).body()).isEqualTo(CHAT);
        assertThat(model.requests(key)).extracting(Request::body).containsExactly(REQUEST, REQUEST);
        assertCharged("llm", REPORTED);
    }

    @Test
    void aFallbackGetsTheBody() {
        model.answer(key, json(503, "{}"));
        assertThat(post("/to-echo", REQUEST).body()).isEqualTo(REQUEST);
        assertCharged("llm", 0);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/cache-first", "/cache-last", "/rewritten"})
    void filtersThatReadABodyChangeNothing(String path) {
        model.answer(key, json(200, CHAT));

        assertThat(post(path, REQUEST).body()).isEqualTo(path.equals("/rewritten") ? "{}" : CHAT);
        assertThat(model.requests(key)).extracting(Request::body).containsExactly(REQUEST);
        assertCharged("llm", REPORTED);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aLargeRequestIsJudgedByItsSizeAndArrivesWhole(boolean chunked) {
        String large = "{\"max_tokens\":100,\"prompt\":\"" + "0123456789".repeat(599_997) + "\"}";
        AtomicLong reserved = new AtomicLong();
        model.answer(
                key,
                reply -> Mono.fromCompletionStage(
                                app.bean(Limiters.class).get("llm").peekAsync(key))
                        .doOnNext(decision -> reserved.set(decision.used()))
                        .thenEmpty(json(200, CHAT).apply(reply)));

        assertThat((chunked ? postChunked("/chat", large) : post("/chat", large)).body())
                .isEqualTo(CHAT);
        assertThat(model.requests(key).get(0).body().equals(large)).isTrue();
        assertThat(reserved).hasValue(chunked ? 1_398_102 : 2_000_000);
        assertCharged("llm", REPORTED);
    }

    @Test
    void aHugeResponseMovesOnlyAsFastAsTheClientReadsIt() throws Exception {
        String piece = "x".repeat(10_000);
        String start = "{\"choices\":[{\"message\":{\"content\":\"";
        String end = "\"}}]," + USAGE + "}";
        AtomicLong sent = new AtomicLong();
        Flux<String> content = Flux.range(0, 10_000).map(i -> piece).doOnNext(text -> sent.addAndGet(text.length()));
        model.answer(key, reply -> reply.sendString(Flux.concat(Mono.just(start), content, Mono.just(end))));

        try (InputStream body = HTTP.send(request("/chat").build(), HttpResponse.BodyHandlers.ofInputStream())
                .body()) {
            AtomicLong before = new AtomicLong(-1);
            await().pollInterval(Duration.ofMillis(300)).until(() -> before.getAndSet(sent.get()) == sent.get());
            // The buffers of four sockets hold this much at most.
            assertThat(sent.get()).isLessThan(30_000_000);
            assertThat(body.transferTo(OutputStream.nullOutputStream()))
                    .isEqualTo(100_000_000L + start.length() + end.length());
        }
        assertCharged("llm", REPORTED);
    }

    @Test
    void aRouteReadsTokensOnlyWhileItsSettingsAskForThem() {
        model.answer(key, json(200, CHAT), json(200, CHAT));
        app.post("/live", REQUEST, "Key", key, "Accept-Encoding", "br");
        assertCharged("live", 1);

        Map<String, Object> change = Map.of("sluice.limits.live.actual-cost", "tokens.total");
        app.context.getEnvironment().getPropertySources().addFirst(new MapPropertySource("change", change));
        app.context.publishEvent(new EnvironmentChangeEvent(change.keySet()));
        app.post("/live", REQUEST, "Key", key, "Accept-Encoding", "br");

        soon().untilAsserted(() -> assertThat(used("live")).isEqualTo(1 + REPORTED));
        assertThat(model.requests(key)).extracting(Request::acceptEncoding).containsExactly("br", "identity");
    }

    private static String text(String content) {
        return "data: {\"choices\":[{\"delta\":{\"content\":\"" + content + "\"}}]}\n\n";
    }

    private static Reply json(int status, String body) {
        return reply ->
                reply.status(status).header("Content-Type", "application/json").sendString(Mono.just(body));
    }

    private static Reply events(Flux<String> events) {
        return reply -> reply.header("Content-Type", "text/event-stream").sendString(events);
    }

    /** Each byte is an HTTP chunk of its own, so the gateway gets it in a buffer of its own. */
    private static Reply byteByByte(String format, byte[] bytes) {
        return reply -> reply.header("Content-Type", format.startsWith("{") ? "application/json" : "text/event-stream")
                .sendByteArray(Flux.range(0, bytes.length).map(i -> new byte[] {bytes[i]}));
    }

    private void hangUpAfter(String events, String lastText) {
        model.answer(key, events(Flux.just(events).concatWith(Mono.never())));
        Connection client = open("/chat");
        assertThat(client.readUntil(lastText)).endsWith(lastText);
        client.reset();
    }

    private Connection open(String path) {
        return app.connect("POST %s HTTP/1.1\nHost: gateway\nKey: %s\nContent-Length: %d\n\n%s"
                .formatted(path, key, REQUEST.length(), REQUEST));
    }

    private HttpRequest.Builder request(String path) {
        return app.request(path, "Key", key).POST(HttpRequest.BodyPublishers.ofString(REQUEST));
    }

    private HttpResponse<String> post(String path, String body) {
        return app.post(path, body, "Key", key);
    }

    private HttpResponse<String> postChunked(String path, String body) {
        return app.send(request(path)
                        .POST(HttpRequest.BodyPublishers.ofInputStream(
                                () -> new ByteArrayInputStream(body.getBytes(UTF_8)))))
                .join();
    }

    private long used(String limit) {
        return app.bean(Limiters.class).get(limit).peek(key).used();
    }

    private void assertCharged(String limit, long tokens) {
        soon().untilAsserted(
                        () -> assertThat(List.of(used("ended"), used(limit))).containsExactly(2L, tokens));
    }

    private static ConditionFactory soon() {
        return await().pollInterval(Duration.ofMillis(5)).atMost(Duration.ofSeconds(5));
    }
}
