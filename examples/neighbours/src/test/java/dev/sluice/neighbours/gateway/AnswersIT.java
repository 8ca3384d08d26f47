package dev.sluice.neighbours.gateway;

import static dev.sluice.neighbours.gateway.Routes.filter;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.annotation.RateLimited;
import dev.sluice.neighbours.App;
import dev.sluice.neighbours.Connection;
import java.io.ByteArrayInputStream;
import java.net.URI;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.cloud.gateway.filter.FilterDefinition;
import org.springframework.cloud.gateway.handler.predicate.PredicateDefinition;
import org.springframework.cloud.gateway.route.RouteLocator;
import org.springframework.cloud.gateway.route.builder.RouteLocatorBuilder;
import org.springframework.context.annotation.Bean;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Mono;

/** What fallbacks and upstreams receive, and what refused clients do. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class AnswersIT {

    private static final String[] FAILING = {"Failures", "99"};

    @RestController
    static class Beans {
        @RequestMapping("/echo/**")
        Mono<String> echo(ServerHttpRequest request) {
            URI uri = request.getURI();
            return DataBufferUtils.join(request.getBody())
                    .map(body -> {
                        String text = body.toString(UTF_8);
                        DataBufferUtils.release(body);
                        return text;
                    })
                    .defaultIfEmpty("")
                    .map(body -> uri.getRawPath() + " " + uri.getRawQuery() + " " + body);
        }

        @RequestMapping("/busy")
        String busy() {
            return "busy";
        }

        @Bean
        @RateLimited(rate = "1/1h")
        RouteLocator rewritten(RouteLocatorBuilder builder, Routes routes) {
            return builder.routes()
                    .route(
                            "rewritten",
                            r -> r.path("/rewritten")
                                    .filters(f -> f.modifyResponseBody(
                                            String.class,
                                            String.class,
                                            (exchange, body) -> Mono.just("<" + body + ">")))
                                    .uri(routes.upstream()))
                    .build();
        }
    }

    private final App app = Routes.gateway(Beans.class)
            .properties("sluice.gateway.client-address-header=X-Client-Address")
            .start();
    private final Routes routes = app.bean(Routes.class);

    @AfterAll
    void stop() {
        app.close();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "X-Client-Address",
                "keep-alive , x-client-ADDRESS",
                "keep-alive\nConnection: X-Client-Address",
                "\"X-Client-Address\"",
                "X-Client-Address, \"a,X-Client-Address\""
            })
    void aClientCannotHaveTheAddressHeaderDropped(String options) {
        routes.add("address");
        try (Connection connection = app.connect(
                "GET /address HTTP/1.1\nHost: gateway\nX-Client-Address: forged\nConnection: " + options + "\n\n")) {
            assertThat(connection.readUntil("\r\n\r\n")).contains("Echoed-Address: 127.0.0.1");
        }
    }

    @Test
    void aRefusalsBodyIsNotRewritten() {
        assertThat(app.get("/rewritten").body()).isEqualTo("<up>");
        HttpResponse<String> refused = app.get("/rewritten");
        assertThat(refused.statusCode()).isEqualTo(429);
        assertThat(refused.body()).startsWith("{").endsWith("}");
    }

    @Test
    void aBreakersFallbackGetsTheQueryAndTheBodyThatTheUpstreamRead() {
        routes.add("read", filter("CircuitProtected", "consecutiveFailures", "1", "fallback", "forward:/echo"));
        for (String whileClosedThenOpen : List.of("one", "two")) {
            assertThat(app.post("/read?q=a%26b+c&r", whileClosedThenOpen, FAILING)
                            .body())
                    .isEqualTo("/echo q=a%26b+c&r " + whileClosedThenOpen);
        }
        assertThat(routes.upstreamCalls("/read")).isEqualTo(1);
    }

    @Test
    void aLimitsFallbackGetsThemToo() {
        routes.add("over", filter("RateLimited", "rate", "1/1h", "fallback", "forward:/echo"));
        assertThat(app.post("/over?q=1", "one").body()).isEqualTo("up");
        assertThat(app.post("/over?q=2", "two").body()).isEqualTo("/echo q=2 two");
    }

    @Test
    void aBodySurvivesFiltersThatReadIt() {
        FilterDefinition retry = filter("Retry", "retries", "1", "methods", "POST");
        FilterDefinition cache = filter("CacheRequestBody", "bodyClass", "java.lang.String");
        routes.define("retried", breaker("forward:/echo"), retry);
        routes.define("cached-before", cache, breaker("forward:/echo"));
        routes.add("cached-after", breaker("forward:/echo"), cache);
        for (String path : List.of("/retried", "/cached-before", "/cached-after")) {
            assertThat(app.post(path, "body", FAILING).body()).as(path).isEqualTo("/echo null body");
        }
    }

    @Test
    void aChunkedBodyReachesAFallbackThatIsARoute() {
        routes.define("spare", "SetPath=/echo").setUri(URI.create("http://127.0.0.1:" + app.port()));
        routes.add("chunked", breaker("forward:/spare"));
        String body = "0123456789".repeat(100_000);
        HttpResponse<String> response = postInChunks("/chunked?q=1", body, FAILING);
        assertThat(response.body().equals("/echo q=1 " + body)).isTrue();
    }

    @Test
    void aFallbackGetsTheRestOfABodyThatWasStillArriving() {
        routes.define("later", filter("CircuitProtected", "timeout", "300ms"));
        routes.add("partial", filter("CircuitProtected", "timeout", "200ms", "fallback", "forward:/echo"));
        try (Connection connection = app.connect("POST /partial HTTP/1.1\nHost: gateway\nContent-Length: 6\n\nabc")) {
            // A longer timeout, begun later, shows that the first has passed.
            try (Connection later = app.connect("POST /later HTTP/1.1\nHost: gateway\nContent-Length: 1\n\n")) {
                assertThat(later.status()).isGreaterThanOrEqualTo(400);
            }
            assertThat(connection.send("def").status()).isEqualTo(200);
            assertThat(connection.readUntil("def")).isEqualTo("/echo null abcdef");
        }
    }

    @Test
    void aBodyTooLargeToKeepReachesTheUpstreamButNoFallback() {
        routes.define("large", breaker("forward:/echo"));
        routes.add("unread", breaker("forward:/busy"));
        String body = "x".repeat(8 * 1024 * 1024 + 1);
        assertThat(app.post("/large", body).body()).isEqualTo("up");
        assertThat(app.post("/large", body, FAILING).statusCode()).isEqualTo(413);
        assertThat(postInChunks("/large", body, "Failures", "0").body()).isEqualTo("up");
        assertThat(postInChunks("/large", body, FAILING).statusCode()).isEqualTo(413);
        assertThat(app.post("/unread", body, FAILING).body()).isEqualTo("busy");
    }

    @Test
    void aFallbacksPathTakesTheRoutesVariables() {
        routes.add("items", breaker("forward:/echo/{item}"));
        assertThat(app.get("/items/7", FAILING).body()).isEqualTo("/echo/7 null ");
        assertThat(app.get("/items/%2F..%2Fa%20b%3Fc", FAILING).body()).isEqualTo("/echo/%2F..%2Fa%20b%3Fc null ");
    }

    @Test
    void aVariableThatCapturesTheRestOfThePathKeepsItsSlashes() {
        routes.define("rest", breaker("forward:/echo/{rest}"))
                .setPredicates(List.of(new PredicateDefinition("Path=/rest/{*rest}")));
        routes.refresh();
        assertThat(app.get("/rest/a/b%20c", FAILING).body()).isEqualTo("/echo/a/b%20c null ");
    }

    @Test
    void aRequestWithoutTheVariableGetsTheRefusal() {
        routes.add("bare", filter("RateLimited", "rate", "1/1h", "fallback", "forward:/echo/{item}"));
        assertThat(app.statuses(2, "/bare")).containsExactly(200, 429);
    }

    private HttpResponse<String> postInChunks(String path, String body, String... headers) {
        return app.send(app.request(path, headers)
                        .POST(BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(body.getBytes(UTF_8)))))
                .join();
    }

    private static FilterDefinition breaker(String fallback) {
        return filter("CircuitProtected", "fallback", fallback);
    }
}
