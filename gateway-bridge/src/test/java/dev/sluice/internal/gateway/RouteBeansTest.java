package dev.sluice.internal.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.annotation.CircuitProtected;
import dev.sluice.annotation.RateLimited;
import dev.sluice.internal.config.settings.MisconfigurationException;
import java.net.http.HttpResponse;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.cloud.gateway.event.RefreshRoutesEvent;
import org.springframework.cloud.gateway.route.RouteLocator;
import org.springframework.cloud.gateway.route.builder.RouteLocatorBuilder;
import org.springframework.context.annotation.Bean;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class RouteBeansTest {

    static class Routes {
        @Value("${upstream}")
        String upstream;

        @Bean
        @RateLimited(rate = "2/1h", key = "header['X-User']")
        RouteLocator limited(RouteLocatorBuilder routes) {
            return routes.routes()
                    .route("a", r -> r.path("/a/**").uri(upstream))
                    .route(r -> r.path("/b/**").uri(upstream))
                    .route(
                            "retried",
                            r -> r.path("/retried/**")
                                    .filters(f -> f.retry(3).removeResponseHeader("X-Gone"))
                                    .uri(upstream))
                    .build();
        }

        @Bean
        @RateLimited(rate = "2/1h")
        @RateLimited(name = "daily", rate = "3/1d")
        RouteLocator stacked(RouteLocatorBuilder routes) {
            return routes.routes()
                    .route("stacked", r -> r.path("/stacked").uri(upstream))
                    .build();
        }

        @Bean
        @CircuitProtected(consecutiveFailures = 3, openFor = "1h")
        RouteLocator bare(RouteLocatorBuilder routes) {
            return routes.routes()
                    .route("failing", r -> r.path("/failing/**").uri(upstream))
                    .route("healthy", r -> r.path("/healthy/**").uri(upstream))
                    .build();
        }

        @Bean
        @CircuitProtected(minimumCalls = 100, fallback = "forward:/busy")
        RouteLocator covered(RouteLocatorBuilder routes) {
            return routes.routes()
                    .route("covered", r -> r.path("/covered/**").uri(upstream))
                    .build();
        }

        @Bean
        @RateLimited(rate = "10/1h")
        @CircuitProtected(consecutiveFailures = 1, openFor = "1h", fallback = "forward:/loop/again")
        RouteLocator loop(RouteLocatorBuilder routes) {
            return routes.routes()
                    .route("loop", r -> r.path("/loop/**").uri(upstream))
                    .build();
        }
    }

    @AutoClose
    private final Gateway gateway = new Gateway(
            Routes.class,
            "spring.cloud.gateway.server.webflux.httpclient.pool.type=fixed",
            "spring.cloud.gateway.server.webflux.httpclient.pool.max-connections=2",
            "spring.cloud.gateway.server.webflux.globalcors.cors-configurations.[/**].allowed-origins=*",
            "sluice.limits.limited-2.rate=3/1h");

    @Test
    void eachRouteHasItsOwnQuotaWhichARefreshKeeps() {
        assertThat(gateway.statuses(3, "/a/x", "X-User", "ann")).containsExactly(200, 200, 429);
        assertThat(gateway.statuses(2, "/b/x", "X-User", "ann")).containsExactly(200, 200);
        gateway.context.publishEvent(new RefreshRoutesEvent(this));
        assertThat(gateway.statuses(2, "/b/x", "X-User", "ann")).containsExactly(200, 429);
    }

    @Test
    void aRefusalIsOneCompleteAnswerAndRetriesAreNotCharged() {
        assertThat(gateway.statuses(2, "/retried/status/500")).containsExactly(500, 500);
        HttpResponse<String> refused = gateway.get("/retried/x", "Origin", "http://shop.example");
        assertThat(refused.statusCode()).isEqualTo(429);
        assertThat(refused.headers().map())
                .containsEntry("Access-Control-Allow-Origin", List.of("*"))
                .containsEntry("Content-Type", List.of("application/problem+json"))
                .containsEntry("RateLimit-Policy", List.of("\"default\";q=2;w=3600"))
                .containsEntry("X-RateLimit-Remaining", List.of("0"))
                .containsKey("Retry-After");
        assertThat(refused.body()).endsWith("\"violated-policies\":[\"default\"]}");
    }

    @Test
    void mergesAnUpstreamsHeaders() {
        HttpResponse<String> response = gateway.get(
                "/stacked",
                "Echo-RateLimit",
                "\"default\";a=0;w=9, \"x,y\";a=4",
                "Echo-X-RateLimit-Limit",
                "7",
                "Echo-X-RateLimit-Remaining",
                "0");
        assertThat(response.headers().map())
                .containsEntry(
                        "RateLimit",
                        List.of("\"daily\";a=2;w=86400, \"default\";a=1;w=3600, \"default-2\";a=0;w=9, \"x,y\";a=4"))
                .containsEntry("X-RateLimit-Limit", List.of("7"))
                .containsEntry("X-RateLimit-Remaining", List.of("0"));
    }

    @Test
    void serverErrorsOpenTheBreakerButClientErrorsAndRefusalsDoNot() {
        assertThat(gateway.statuses(4, "/failing/status/500")).containsExactly(500, 500, 500, 503);
        assertThat(gateway.statuses(4, "/healthy/status/404")).containsOnly(404);
        assertThat(gateway.statuses(4, "/healthy/status/503", "Echo-Sluice-Refused", "?1"))
                .containsOnly(503);
        assertThat(gateway.get("/healthy/x").statusCode()).isEqualTo(200);
    }

    @Test
    void aFallbackLeavesNoUpstreamConnectionLeased() {
        for (int i = 0; i < 10; i++) {
            HttpResponse<String> response = gateway.get("/covered/status/500/slow", "Echo-X-Upstream", "1");
            assertThat(response.statusCode() + " " + response.body()).isEqualTo("200 busy");
            assertThat(response.headers().firstValue("X-Upstream")).isEmpty();
        }
        assertThat(gateway.get("/covered/x").body()).isEqualTo("up");
    }

    @Test
    void aFallbackThatMatchesItsOwnRouteEndsThereAndIsChargedOnce() {
        HttpResponse<String> response = gateway.get("/loop/status/500");
        assertThat(response.statusCode()).isEqualTo(503);
        assertThat(response.headers().firstValue("X-RateLimit-Remaining")).hasValue("9");
    }

    static class Faulty {
        @Bean
        @RateLimited(rate = "10")
        RouteLocator faulty(RouteLocatorBuilder routes) {
            return routes.routes().route("f", r -> r.path("/f").uri("no://op")).build();
        }
    }

    @Test
    void aFaultyAnnotationStopsStartUp() {
        assertThatThrownBy(() -> new Gateway(Faulty.class))
                .isInstanceOf(MisconfigurationException.class)
                .hasMessageContainingAll("Faulty.faulty(RouteLocatorBuilder)", "\"10\"", "100/1m");
    }
}
