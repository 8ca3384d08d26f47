package dev.sluice.internal.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.annotation.RateLimited;
import dev.sluice.internal.config.settings.MisconfigurationException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.cloud.gateway.event.RefreshRoutesEvent;
import org.springframework.cloud.gateway.route.Route;
import org.springframework.cloud.gateway.route.RouteDefinition;
import org.springframework.cloud.gateway.route.RouteDefinitionLocator;
import org.springframework.context.annotation.Bean;
import org.springframework.util.StringUtils;
import reactor.core.publisher.Flux;

class RouteKindsTest {

    private static final String GATEWAY = "spring.cloud.gateway.server.webflux.";

    @RateLimited(rate = "2/1h")
    static class Routes {
        @Value("${upstream}")
        String upstream;

        @Bean
        Route single() {
            return Route.async()
                    .id("single")
                    .uri(upstream)
                    .predicate(
                            exchange -> exchange.getRequest().getPath().value().equals("/route"))
                    .build();
        }

        @Bean
        @RateLimited(rate = "1/1d")
        RouteDefinition definition() {
            return new RouteDefinition("definition=" + upstream + ",Path=/definition");
        }

        @Bean
        RouteDefinitionLocator definitions() {
            return () -> Flux.defer(() -> {
                RouteDefinition anonymous = new RouteDefinition("x=" + upstream + ",Path=/definitions");
                anonymous.setId(null);
                return Flux.just(anonymous);
            });
        }
    }

    static class None {}

    @Test
    void everyKindOfBeanIsGuardedAndYamlRoutesBesideThemAreNot() {
        try (Gateway gateway = new Gateway(Routes.class, route(0, "plain"))) {
            assertThat(gateway.statuses(3, "/route")).containsExactly(200, 200, 429);
            assertThat(gateway.statuses(2, "/definition")).containsExactly(200, 429);
            assertThat(gateway.statuses(2, "/definitions")).containsOnly(200);
            gateway.context.publishEvent(new RefreshRoutesEvent(this));
            assertThat(gateway.statuses(2, "/definitions")).containsOnly(429);
            assertThat(gateway.statuses(3, "/plain")).containsOnly(200);
        }
    }

    @Test
    void routesStayWhenSluiceIsDisabled() {
        try (Gateway gateway =
                new Gateway(Routes.class, with(route(0, "yaml", "[0]=RateLimited=1/1h"), "sluice.enabled=false"))) {
            for (String path : List.of("/route", "/definition", "/yaml")) {
                assertThat(gateway.statuses(3, path)).containsOnly(200);
            }
        }
    }

    @Test
    void filtersAndPatternsDeclareWhatAnnotationsDo() {
        String[] properties = Stream.of(
                        route(0, "short", "[0]=RateLimited=2/1h, header['X-User']"),
                        route(1, "named", "[0]=RateLimited=shared"),
                        route(2, "api-one"),
                        route(3, "api-two"),
                        route(
                                4,
                                "long",
                                "[0].name=CircuitProtected",
                                "[0].args.consecutiveFailures=1",
                                "[0].args.open-for=1h",
                                "[0].args.timeout=300ms",
                                "[0].args.ignoreExceptions[0]=java.io.EOFException"),
                        new String[] {
                            GATEWAY + "default-filters[0]=RateLimited=4/1d",
                            "sluice.limits.shared.rate=3/1h",
                            "sluice.limits.shared.routes=api-*, named"
                        })
                .flatMap(Stream::of)
                .toArray(String[]::new);
        try (Gateway gateway = new Gateway(None.class, properties)) {
            assertThat(gateway.statuses(3, "/short", "X-User", "ann")).containsExactly(200, 200, 429);
            assertThat(gateway.statuses(3, "/short", "X-User", "bob")).containsExactly(200, 200, 429);
            assertThat(gateway.statuses(1, "/short", "X-User", "eve")).containsExactly(429);
            assertThat(Stream.of("/named", "/api-one", "/api-two", "/api-one")
                            .map(path -> gateway.get(path).statusCode()))
                    .containsExactly(200, 200, 200, 429);
            assertThat(gateway.statuses(2, "/long/hang")).containsExactly(504, 503);
        }
    }

    @Test
    void aRequestThatIsForwardedToAFallbackRoutePaysItsOtherLimitsThere() {
        String[] properties = Stream.of(route(0, "main"), route(1, "spare"), new String[] {
                    "sluice.limits.own.rate=1/1h",
                    "sluice.limits.own.routes=*",
                    "sluice.limits.own.fallback=forward:/spare",
                    "sluice.limits.all.rate=3/1m",
                    "sluice.limits.all.routes=*"
                })
                .flatMap(Stream::of)
                .toArray(String[]::new);
        try (Gateway gateway = new Gateway(None.class, properties)) {
            assertThat(gateway.statuses(5, "/main")).containsExactly(200, 200, 200, 429, 429);
        }
    }

    @Test
    void aRefundedRequestIsNotChargedAgainOnTheWayToAnOpenBreakersFallback() {
        String[] properties = Stream.of(route(0, "main"), route(1, "spare"), new String[] {
                    "sluice.limits.all.rate=1/1h",
                    "sluice.limits.all.routes=*",
                    "sluice.limits.all.refund-if=status >= 500",
                    "sluice.breakers.main.routes=main",
                    "sluice.breakers.main.consecutive-failures=1",
                    "sluice.breakers.main.open-for=1h",
                    "sluice.breakers.main.fallback=forward:/spare"
                })
                .flatMap(Stream::of)
                .toArray(String[]::new);
        try (Gateway gateway = new Gateway(None.class, properties)) {
            assertThat(gateway.statuses(4, "/main/status/500")).containsOnly(200);
            assertThat(gateway.statuses(2, "/spare")).containsExactly(200, 429);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '`', textBlock = """
            [0]=RateLimited=1,000/h, {user, route} => the long form
            [0]=RateLimited=10/s, @environment.getProperty('x') => cannot call beans
            [0]=RateLimited=undefined => has no rate
            [0].name=RateLimited & [0].args.rat=1/s => no argument rat
            [0].name=CircuitProtected & [0].args.fallback=busy => forward:/busy
            """)
    void aFaultyFilterStopsStartUp(String filter, String message) {
        assertThatThrownBy(() -> new Gateway(None.class, route(0, "faulty", filter.split(" & ", -1))))
                .isInstanceOf(MisconfigurationException.class)
                .hasMessageContainingAll("route faulty", message);
    }

    private static String[] route(int index, String id, String... filters) {
        return Stream.concat(
                        Stream.of("id=" + id, "uri=${upstream}", "predicates[0]=Path=/" + id + "/**"),
                        Stream.of(filters).map(filter -> "filters" + filter))
                .map(property -> GATEWAY + "routes[" + index + "]." + property)
                .toArray(String[]::new);
    }

    private static String[] with(String[] properties, String more) {
        return StringUtils.addStringToArray(properties, more);
    }
}
