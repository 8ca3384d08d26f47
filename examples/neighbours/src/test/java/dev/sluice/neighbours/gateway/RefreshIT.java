package dev.sluice.neighbours.gateway;

import static dev.sluice.neighbours.gateway.Routes.filter;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.annotation.RateLimited;
import dev.sluice.neighbours.App;
import dev.sluice.neighbours.Library;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.cloud.gateway.filter.ratelimit.KeyResolver;
import org.springframework.cloud.gateway.filter.ratelimit.RateLimiter;
import org.springframework.cloud.gateway.route.RouteLocator;
import org.springframework.cloud.gateway.route.builder.RouteLocatorBuilder;
import org.springframework.context.annotation.Bean;
import reactor.core.publisher.Mono;

/** Routes that come and go, on a gateway that is told to skip faulty definitions. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@ExtendWith(OutputCaptureExtension.class)
class RefreshIT {

    private static final String LENIENT = App.GATEWAY + ".fail-on-route-definition-error=false";

    static class Beans {
        @Bean
        MeterRegistry meters() {
            return new SimpleMeterRegistry();
        }

        @Bean
        KeyResolver everyone() {
            return exchange -> Mono.just("everyone");
        }
    }

    static class FaultyAnnotation {
        @Bean
        @RateLimited(rate = "ten")
        RouteLocator faulty(RouteLocatorBuilder builder) {
            return builder.routes().route("f", r -> r.path("/f").uri("no://op")).build();
        }
    }

    private App app;

    @AfterAll
    void stop() {
        app.close();
    }

    @BeforeAll
    void startWithAFaultyRoute() {
        app = Routes.gateway(Beans.class)
                .with(Library.GATEWAY, Library.ACTUATOR)
                .properties(
                        LENIENT,
                        App.GATEWAY + ".routes[0].id=from-the-start",
                        App.GATEWAY + ".routes[0].uri=no://op",
                        App.GATEWAY + ".routes[0].predicates[0]=Path=/from-the-start",
                        App.GATEWAY + ".routes[0].filters[0]=RateLimited=10/fortnight",
                        "partner.token=s3cr3tvalue",
                        "sluice.limits.partner.rate=1/s",
                        "sluice.limits.partner.condition=nonsense != '${partner.token}'")
                .start();
    }

    @Test
    void faultyDefinitionsAreSkippedAndTheRestServed(CapturedOutput log) {
        Routes routes = app.bean(Routes.class);
        routes.define("argument", filter("RateLimited", "rat", "1/s"));
        routes.define("borrower", "RateLimited=lent");
        routes.define("expression", "RateLimited=1/s, nonsense");
        routes.define("fallback", filter("CircuitProtected", "fallback", "busy"));
        routes.define("lender", filter("RateLimited", "name", "lent", "rate", "1/1h"));
        routes.define("stock", filter("RequestRateLimiter", "redis-rate-limiter.replenishRate", "0"));
        routes.add("undefined", "RateLimited=undefined");
        for (String id : List.of("from-the-start", "argument", "expression", "fallback", "undefined")) {
            assertThat(app.statuses(1, "/" + id)).as(id).containsExactly(404);
            assertThat(log).contains("route " + id);
        }
        assertThat(app.statuses(1, "/stock")).containsExactly(404);
        assertThat(app.statuses(2, "/borrower")).containsExactly(200, 429);
    }

    @Test
    void theReasonForSkippingARouteShowsNoPlaceholdersValue(CapturedOutput log) {
        app.bean(Routes.class).add("secretive", "RateLimited=partner");
        assertThat(log)
                .contains("Skipping the faulty route secretive", "${partner.token}")
                .doesNotContain("s3cr3tvalue");
    }

    @Test
    void ofTwoRoutesThatDisagreeTheOneInServiceStays() {
        Routes routes = app.bean(Routes.class);
        routes.add("old", filter("RateLimited", "name", "disputed", "rate", "1/1h"));
        routes.add("new", filter("RateLimited", "name", "disputed", "rate", "9/1h"));
        assertThat(app.statuses(2, "/old")).containsExactly(200, 429);
        assertThat(app.statuses(1, "/new")).containsExactly(404);
    }

    @Test
    void aFaultyAnnotationStillStopsStartUp() {
        assertThatThrownBy(() -> Routes.gateway(FaultyAnnotation.class)
                        .properties(LENIENT)
                        .start())
                .hasMessageContaining("\"ten\"");
    }

    @Test
    void aRemovedRouteLeavesNoMeterAndNoBucket() {
        Routes routes = app.bean(Routes.class);
        RateLimiter<?> limiter = app.bean(RateLimiter.class);
        Map<String, ?> buckets = limiter.getConfig();
        for (String id : List.of("gone", "kept")) {
            routes.add(id, "RateLimited=1/1h", filter("RequestRateLimiter", "redis-rate-limiter.replenishRate", "1"));
            assertThat(app.statuses(2, "/" + id)).containsExactly(200, 429);
        }
        MeterRegistry meters = app.bean(MeterRegistry.class);
        assertThat(sluicesMeters(meters, "gone")).contains("gateway.rate.limit.rejected", "sluice.limit.calls");
        routes.remove("gone");
        routes.refresh();
        assertThat(sluicesMeters(meters, "gone")).isEmpty();
        assertThat(buckets).containsOnlyKeys("kept");
        assertThat(meters.get("gateway.rate.limit.rejected")
                        .tag("route", "kept")
                        .counter()
                        .count())
                .isEqualTo(1);
    }

    /** The gateway has meters of its own for each route, and keeps them. */
    private static List<String> sluicesMeters(MeterRegistry meters, String route) {
        return meters.getMeters().stream()
                .map(Meter::getId)
                .filter(id ->
                        id.getTags().stream().anyMatch(tag -> tag.getValue().equals(route)))
                .map(Meter.Id::getName)
                .filter(name -> name.startsWith("sluice.") || name.startsWith("gateway."))
                .toList();
    }
}
