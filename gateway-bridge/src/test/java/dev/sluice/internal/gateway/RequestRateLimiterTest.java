package dev.sluice.internal.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.sluice.internal.config.settings.MisconfigurationException;
import dev.sluice.internal.redis.RedisServer;
import java.net.http.HttpResponse;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.cloud.gateway.config.GatewayProperties;
import org.springframework.cloud.gateway.event.RefreshRoutesEvent;
import org.springframework.cloud.gateway.filter.ratelimit.KeyResolver;
import org.springframework.cloud.gateway.filter.ratelimit.RedisRateLimiter;
import org.springframework.cloud.gateway.route.RouteLocator;
import org.springframework.cloud.gateway.route.builder.RouteLocatorBuilder;
import org.springframework.context.annotation.Bean;
import reactor.core.publisher.Mono;

/** Routes written for the gateway's Redis limiter. With Sluice disabled, that limiter is what answers. */
class RequestRateLimiterTest {

    private static final String YAML = "spring.config.import=classpath:request-rate-limiter.yml";
    private static final String GATEWAY = "spring.cloud.gateway.server.webflux.";
    private static final String STOCK_KEYS = "request_rate_limiter.*";

    private static RedisServer redis;

    @BeforeAll
    static void startRedis() {
        redis = RedisServer.start();
    }

    @AfterAll
    static void stopRedis() {
        redis.close();
    }

    @BeforeEach
    void emptyRedis() {
        redis.cli("flushall");
    }

    @ParameterizedTest
    @CsvSource({
        "sluice.enabled=false, true, true",
        "sluice.store=memory, false, false",
        "sluice.store=redis, false, true"
    })
    void theSameYamlGetsTheSameAnswers(String limiter, boolean stock, boolean inRedis) {
        try (var gateway = start(Keys.class, YAML, limiter, "sluice.redis.timeout=5s")) {
            var first = gateway.get("/plain", "User", "ann");
            assertThat(first.headers().allValues("X-RateLimit-Remaining")).containsExactly("3000");
            assertThat(first.headers().map().keySet())
                    .filteredOn(name -> name.matches("(?i)x-.*|ratelimit.*"))
                    .hasSize(4);

            assertThat(Stream.of("/plain ann", "/plain ann", "/plain bob", "/lenient ann", "/lenient ann", "/dear ann")
                            .map(call -> call.split(" ", 2))
                            .map(call -> summary(gateway.get(call[0], "User", call[1]))))
                    .containsExactly(
                            "200 up: 1000 left, rate 1, burst 5000, cost 2000",
                            "429 : 1000 left, rate 1, burst 5000, cost 2000",
                            "200 up: 3000 left, rate 1, burst 5000, cost 2000",
                            "200 up: 0 left, rate 1, burst 2000, cost 2000",
                            "503 : 0 left, rate 1, burst 2000, cost 2000",
                            "429 : 1000 left, rate 1, burst 1000, cost 2000");
            assertThat(gateway.get("/plain", "User", "ann").headers().firstValue("Retry-After"))
                    .isEmpty();
            assertThat(gateway.statuses(1, "/plain")).containsExactly(403);
            assertThat(gateway.statuses(2, "/lenient")).containsExactly(200, 200);
            assertThat(gateway.upstreamCalls).hasValue(6);

            assertThat(!redis.cli("keys", STOCK_KEYS).isEmpty()).isEqualTo(stock);
            assertThat(!redis.cli("keys", "*").isEmpty()).isEqualTo(inRedis);
        }
    }

    @Test
    void aDefaultFilterKeepsItsUsageAndTakesNewNumbersAtARefresh() {
        try (var gateway =
                start(Keys.class, defaultFilter("replenishRate=1", "burstCapacity=1000", "requestedTokens=1000"))) {
            assertThat(gateway.statuses(2, "/a", "User", "ann")).containsExactly(200, 429);
            assertThat(gateway.statuses(2, "/b", "User", "ann")).containsExactly(200, 429);

            gateway.context
                    .getBean(GatewayProperties.class)
                    .getDefaultFilters()
                    .get(0)
                    .addArg("redis-rate-limiter.burstCapacity", "2000");
            gateway.context.publishEvent(new RefreshRoutesEvent(this));
            await().until(() -> header(gateway.get("/a", "User", "bob"), "X-RateLimit-Burst-Capacity")
                    .equals("2000"));

            assertThat(gateway.statuses(2, "/a", "User", "ann")).containsExactly(200, 429);
        }
    }

    @Test
    void aBurstOfZeroClosesARouteAndHeadersCanBeLeftOut() {
        String[] properties = Stream.concat(
                        Stream.of(defaultFilter("replenishRate=1", "burstCapacity=0")),
                        Stream.of(
                                GATEWAY + "redis.enabled=false",
                                "spring.cloud.gateway.redis-rate-limiter.include-headers=false"))
                .toArray(String[]::new);
        try (var gateway = start(Keys.class, properties)) {
            var response = gateway.get("/a", "User", "ann");
            assertThat(response.statusCode()).isEqualTo(429);
            assertThat(response.headers().map().keySet()).noneMatch(name -> name.matches("(?i)x-.*"));
        }
    }

    @ParameterizedTest
    @CsvSource({
        "burstCapacity=5, replenishRate must be given",
        "replenishRate=fast, replenishRate must be given as a whole number",
        "replenishRate=2000000000000, the count must be from"
    })
    void aBadArgumentStopsStartUp(String argument, String noToStringMessage) {
        assertThatThrownBy(() -> start(Keys.class, defaultFilter(argument)).close())
                .isInstanceOf(MisconfigurationException.class)
                .hasMessageContainingAll("RequestRateLimiter on route a", noToStringMessage);
    }

    @Test
    void anApplicationsOwnLimiterStays() {
        try (var gateway = start(OwnLimiter.class, YAML)) {
            assertThat(gateway.statuses(3, "/plain", "User", "ann")).containsExactly(200, 200, 429);
            assertThat(redis.cli("keys", STOCK_KEYS)).contains("plain.ann");
        }
    }

    @Test
    void aRouteThatConfiguresTheGatewaysLimiterInJavaStaysOnIt() {
        try (var gateway = start(JavaRoutes.class)) {
            assertThat(gateway.statuses(2, "/java", "User", "ann")).containsExactly(200, 429);
            assertThat(redis.cli("keys", STOCK_KEYS)).contains("java.ann");
            assertThat(gateway.statuses(1, "/rateless", "User", "ann")).containsExactly(500);
        }
    }

    private static Gateway start(Class<?> beans, String... properties) {
        Stream<String> server = Stream.of("spring.data.redis.host=127.0.0.1", "spring.data.redis.port=" + redis.port());
        return new Gateway(beans, Stream.concat(server, Stream.of(properties)).toArray(String[]::new));
    }

    /** The routes {@code a} and {@code b}, under a default filter with these arguments. */
    private static String[] defaultFilter(String... arguments) {
        Stream<String> routes = Stream.of(
                "routes[0].id=a",
                "routes[0].uri=${upstream}",
                "routes[0].predicates[0]=Path=/a",
                "routes[1].id=b",
                "routes[1].uri=${upstream}",
                "routes[1].predicates[0]=Path=/b",
                "default-filters[0].name=RequestRateLimiter");
        return Stream.concat(routes, Stream.of(arguments).map("default-filters[0].args.redis-rate-limiter."::concat))
                .map(GATEWAY::concat)
                .toArray(String[]::new);
    }

    /** The tokens left are rounded down, to hide those that came back while the test ran. */
    private static String summary(HttpResponse<String> response) {
        return "%d %s: %d left, rate %s, burst %s, cost %s"
                .formatted(
                        response.statusCode(),
                        response.body(),
                        Math.floorDiv(Long.parseLong(header(response, "X-RateLimit-Remaining")), 100) * 100,
                        header(response, "X-RateLimit-Replenish-Rate"),
                        header(response, "X-Burst"),
                        header(response, "X-RateLimit-Requested-Tokens"));
    }

    private static String header(HttpResponse<String> response, String name) {
        return String.join(",", response.headers().allValues(name));
    }

    static class Keys {
        @Bean
        KeyResolver byUser() {
            return exchange ->
                    Mono.justOrEmpty(exchange.getRequest().getHeaders().getFirst("User"));
        }
    }

    static class OwnLimiter extends Keys {
        @Bean
        RedisRateLimiter ownLimiter() {
            return new RedisRateLimiter(1, 1);
        }
    }

    static class JavaRoutes extends Keys {
        @Bean
        RouteLocator routes(RouteLocatorBuilder routes, @Value("${upstream}") String upstream) {
            return routes.routes()
                    .route(
                            "java",
                            route -> route.path("/java")
                                    .filters(filters -> filters.requestRateLimiter()
                                            .rateLimiter(
                                                    RedisRateLimiter.class,
                                                    numbers -> numbers.setReplenishRate(1)
                                                            .setBurstCapacity(1000)
                                                            .setRequestedTokens(1000))
                                            .and())
                                    .uri(upstream))
                    .route(
                            "rateless",
                            route -> route.path("/rateless")
                                    .filters(filters ->
                                            filters.requestRateLimiter().and())
                                    .uri(upstream))
                    .build();
        }
    }
}
