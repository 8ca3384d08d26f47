package dev.sluice.neighbours.gateway;

import static dev.sluice.neighbours.gateway.Routes.filter;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.annotation.RateLimited;
import dev.sluice.gateway.SluiceFilters;
import dev.sluice.neighbours.App;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.springframework.cloud.gateway.config.GatewayProperties;
import org.springframework.cloud.gateway.filter.FilterDefinition;
import org.springframework.cloud.gateway.filter.GatewayFilter;
import org.springframework.cloud.gateway.filter.GatewayFilterChain;
import org.springframework.cloud.gateway.filter.GlobalFilter;
import org.springframework.cloud.gateway.filter.factory.AbstractGatewayFilterFactory;
import org.springframework.cloud.gateway.route.RouteLocator;
import org.springframework.cloud.gateway.route.builder.RouteLocatorBuilder;
import org.springframework.context.annotation.Bean;
import org.springframework.core.Ordered;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** Sluice's filters run where they are listed. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class FilterOrderIT {

    private static final String PER_USER = "RateLimited=1/1h, header['X-User-Id']";
    private static final String DISCOVERY = App.GATEWAY + ".discovery.locator.";
    private static final String BETWEEN = "AddRequestHeader=X-Between, 1";

    private static final GatewayFilter AUTH = (exchange, chain) -> {
        String token = exchange.getRequest().getHeaders().getFirst("Token");
        if (token == null) {
            exchange.getResponse().setRawStatusCode(401);
            return exchange.getResponse().setComplete();
        }
        return chain.filter(withUser(exchange, token));
    };

    private static ServerWebExchange withUser(ServerWebExchange exchange, String user) {
        return exchange.mutate()
                .request(request -> request.headers(headers -> headers.set("X-User-Id", user)))
                .build();
    }

    static class Auth extends AbstractGatewayFilterFactory<Object> {
        @Override
        public GatewayFilter apply(Object config) {
            return AUTH;
        }
    }

    static class GlobalAuth implements GlobalFilter, Ordered {
        @Override
        public Mono<Void> filter(ServerWebExchange exchange, GatewayFilterChain chain) {
            String token = exchange.getRequest().getHeaders().getFirst("Global-Token");
            return chain.filter(token == null ? exchange : withUser(exchange, token));
        }

        @Override
        public int getOrder() {
            return 4;
        }
    }

    @RestController
    static class Beans {
        @GetMapping("/busy")
        String busy() {
            return "busy";
        }

        @Bean
        @RateLimited(rate = "2/1h")
        RouteLocator annotated(RouteLocatorBuilder builder, Routes routes) {
            return builder.routes()
                    .route(
                            "first",
                            r -> r.path("/first").filters(f -> f.filter(AUTH)).uri(routes.upstream()))
                    .build();
        }

        @Bean
        RouteLocator placed(RouteLocatorBuilder builder, Routes routes) {
            GatewayFilter limit = SluiceFilters.rateLimited("per-user");
            GatewayFilter hiding = (exchange, chain) -> Mono.defer(() -> limit.filter(exchange, chain));
            GatewayFilter breaker = SluiceFilters.circuitProtected("brittle");
            return builder.routes()
                    .route(
                            "dsl",
                            r -> r.path("/dsl")
                                    .filters(f -> f.filter(AUTH).filter(limit))
                                    .uri(routes.upstream()))
                    .route(
                            "dsl-breaker",
                            r -> r.path("/dsl-breaker")
                                    .filters(f -> f.filter(AUTH).filter(breaker))
                                    .uri(routes.upstream()))
                    .route(
                            "hidden",
                            r -> r.path("/hidden")
                                    .filters(f -> f.filter(hiding))
                                    .uri(routes.upstream()))
                    .build();
        }
    }

    private final App app = Routes.gateway(Auth.class, GlobalAuth.class, Beans.class)
            .properties(
                    "spring.cloud.discovery.client.simple.instances.found[0].uri=http://127.0.0.1",
                    DISCOVERY + "enabled=true",
                    DISCOVERY + "url-expression='forward:/busy'",
                    DISCOVERY + "filters[0].name=Auth",
                    DISCOVERY + "filters[1].name=RateLimited",
                    DISCOVERY + "filters[1].args.name='per-user'",
                    "sluice.limits.per-user.rate=1/1h",
                    "sluice.limits.per-user.key=header['X-User-Id']",
                    "sluice.limits.matched.rate=1/1h",
                    "sluice.limits.matched.key=header['X-User-Id']",
                    "sluice.limits.matched.routes=matched",
                    "sluice.breakers.brittle.consecutive-failures=1")
            .start();
    private final Routes routes = app.bean(Routes.class);

    @AfterEach
    void removeDefaultFilters() {
        defaultFilters();
    }

    @AfterAll
    void stop() {
        app.close();
    }

    @Test
    void aLimitSeesTheHeaderThatAnEarlierFilterSets() {
        routes.add("listed", "Auth", PER_USER);
        assertEachUserHasOneCall("/listed", "Token");
    }

    @Test
    void soItDoesInTheJavaDsl() {
        assertEachUserHasOneCall("/dsl", "Token");
    }

    @Test
    void soItDoesOnADiscoveredRoute() {
        assertThat(app.statuses(2, "/found/x", "Token", "cy")).containsExactly(200, 429);
        assertThat(app.statuses(1, "/found/x", "Token", "di")).containsExactly(200);
    }

    @Test
    void soItDoesAmongDefaultFilters() {
        defaultFilters(new FilterDefinition("Auth"), new FilterDefinition(PER_USER));
        routes.add("defaults");
        assertEachUserHasOneCall("/defaults", "Token");
    }

    @Test
    void soItDoesAfterAGlobalFilterThatComesBetweenTwoLimits() {
        routes.add("global", BETWEEN, BETWEEN, "RateLimited=100/1d", PER_USER);
        assertEachUserHasOneCall("/global", "Global-Token");
    }

    @Test
    void listingALimitPlacesItEvenIfItsRoutesMatch() {
        routes.add("matched", "Auth", "RateLimited=matched");
        assertEachUserHasOneCall("/matched", "Token");
    }

    @Test
    void aLimitInsideAnotherFilterFailsTheRequestRatherThanDoNothing() {
        assertThat(app.statuses(1, "/hidden")).containsExactly(500);
    }

    @Test
    void anAnnotationStaysFirst() {
        assertThat(app.statuses(3, "/first")).containsExactly(401, 401, 429);
    }

    @Test
    void aRefusalCostsNothingAtTheLimitsBeforeIt() {
        routes.add("adjacent", "Auth", "RateLimited=2/1d", PER_USER);
        routes.add("apart", "RateLimited=2/1d", "Auth", PER_USER);
        for (String path : List.of("/adjacent", "/apart")) {
            assertThat(app.statuses(4, path, "Token", "ann")).containsExactly(200, 429, 429, 429);
            assertThat(app.statuses(1, path, "Token", "bob")).containsExactly(200);
            assertThat(app.statuses(1, path, "Token", "eve")).containsExactly(429);
        }
    }

    @Test
    void aLimitBeforeAuthenticationCountsThoseWhoFailIt() {
        routes.add("guessing", "RateLimited=2/1d", "Auth", PER_USER);
        assertThat(app.statuses(3, "/guessing")).containsExactly(401, 401, 429);
    }

    @Test
    void aRetriedRequestIsChargedOnce() {
        routes.add("retry-before", "Retry=3", "RateLimited=2/1h");
        routes.add("retry-after", "RateLimited=2/1h", "Retry=3");
        routes.add("retry-refund", "Retry=3", filter("RateLimited", "rate", "2/1h", "refundIf", "status >= 500"));
        for (String path : List.of("/retry-before", "/retry-after", "/retry-refund")) {
            assertThat(app.statuses(3, path, "Failures", "2")).as(path).containsExactly(200, 200, 429);
            assertThat(routes.upstreamCalls(path)).isEqualTo(4);
        }
    }

    @Test
    void aRefusalIsNotRetried() {
        routes.add("insistent", filter("Retry", "statuses", "TOO_MANY_REQUESTS"), "RateLimited=1/1h");
        assertThat(twoOnOneConnection("/insistent")).containsExactly(200, 429);
        assertThat(twoOnOneConnection("/insistent")).containsExactly(429, 429);
        assertThat(routes.upstreamCalls("/insistent")).isEqualTo(1);
    }

    @Test
    void aBreakerAfterRetryCountsEachAttempt() {
        routes.add("attempts", "Retry=5", filter("CircuitProtected", "consecutiveFailures", "2"));
        assertThat(twoOnOneConnection("/attempts", "Failures: 9\n")).containsExactly(503, 503);
        assertThat(routes.upstreamCalls("/attempts")).isEqualTo(2);
    }

    @Test
    void earlierFiltersThatEditTheResponseDoNotBreakTheConnection() {
        routes.add(
                "edited",
                "SecureHeaders",
                "RemoveResponseHeader=X-Gone",
                "SetResponseHeader=X-Set, 1",
                "RewriteResponseHeader=Retry-After, .+, 0",
                "RateLimited=1/1h");
        assertThat(app.statuses(1, "/edited")).containsExactly(200);
        assertThat(twoOnOneConnection("/edited")).containsExactly(429, 429);
    }

    @Test
    void aBreakersFallbackIsNotServedAheadOfAuthentication() {
        routes.add(
                "private", "Auth", filter("CircuitProtected", "consecutiveFailures", "1", "fallback", "forward:/busy"));
        assertThat(app.get("/private", "Token", "ann", "Failures", "1").body()).isEqualTo("busy");
        assertThat(app.statuses(1, "/private")).containsExactly(401);
        assertThat(app.statuses(2, "/dsl-breaker", "Token", "ann", "Failures", "1"))
                .containsExactly(500, 503);
        assertThat(app.statuses(1, "/dsl-breaker")).containsExactly(401);
    }

    @Test
    void aLaterBreakersRefusalCostsNothing() {
        routes.add("open", "RateLimited=2/1h", BETWEEN, filter("CircuitProtected", "consecutiveFailures", "1"));
        assertThat(app.statuses(4, "/open", "Failures", "9")).containsExactly(500, 503, 503, 503);
    }

    @Test
    void aLaterLimitsFallbackIsNoSuccessForTheBreaker() {
        routes.add(
                "outer",
                filter("CircuitProtected", "consecutiveFailures", "2"),
                "Auth",
                filter("RateLimited", "rate", "1/1h", "key", "header['X-User-Id']", "fallback", "forward:/busy"));
        assertThat(Stream.of("ann", "ann", "bob", "eve")
                        .map(user -> app.get("/outer", "Token", user, "Failures", "9")
                                .statusCode()))
                .containsExactly(500, 200, 500, 503);
    }

    @Test
    void waitingForALaterLimitDoesNotUseUpTheBreakersTimeout() {
        routes.add(
                "queued",
                filter("CircuitProtected", "timeout", "700ms"),
                BETWEEN,
                filter("RateLimited", "algo", "LEAKY_BUCKET", "rate", "1/1s", "burst", "5"));
        List<CompletableFuture<HttpResponse<String>>> calls =
                List.of(app.send(app.request("/queued")), app.send(app.request("/queued")));
        assertThat(calls).extracting(call -> call.join().statusCode()).containsExactly(200, 200);
    }

    @Test
    void aRoutesOwnBreakerReplacesADefaultOneThatSortsAfterIt() {
        defaultFilters(new FilterDefinition(BETWEEN), filter("CircuitProtected", "consecutiveFailures", "9"));
        routes.add("own", filter("CircuitProtected", "consecutiveFailures", "1"));
        assertThat(app.statuses(2, "/own", "Failures", "9")).containsExactly(500, 503);
    }

    private void assertEachUserHasOneCall(String path, String token) {
        assertThat(app.statuses(2, path, token, "ann")).containsExactly(200, 429);
        assertThat(app.statuses(1, path, token, "bob")).containsExactly(200);
        assertThat(app.statuses(1, path, token, "ann", "X-User-Id", "forged")).containsExactly(429);
    }

    private void defaultFilters(FilterDefinition... filters) {
        app.bean(GatewayProperties.class).setDefaultFilters(List.of(filters));
    }

    private List<Integer> twoOnOneConnection(String path, String... headers) {
        String request = "GET " + path + " HTTP/1.1\nHost: gateway\n" + String.join("", headers) + "\n";
        try (var connection = app.connect(request)) {
            int first = connection.status();
            connection.readUntil(first == 200 ? "up" : "}");
            return List.of(first, connection.send(request).status());
        }
    }
}
