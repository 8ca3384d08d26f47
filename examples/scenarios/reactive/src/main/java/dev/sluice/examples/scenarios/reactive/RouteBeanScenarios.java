package dev.sluice.examples.scenarios.reactive;

import dev.sluice.annotation.CircuitProtected;
import dev.sluice.annotation.RateLimited;
import java.util.function.UnaryOperator;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.cloud.gateway.route.RouteLocator;
import org.springframework.cloud.gateway.route.builder.GatewayFilterSpec;
import org.springframework.cloud.gateway.route.builder.RouteLocatorBuilder;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Profile;
import org.springframework.http.HttpStatus;

/** One route bean for each scenario. The settings are in the common application.yml. */
@Configuration(proxyBeanMethods = false)
@Profile("route-bean")
class RouteBeanScenarios {

    private final RouteLocatorBuilder builder;
    private final String upstream;

    RouteBeanScenarios(RouteLocatorBuilder builder, @Value("${upstream.url}") String upstream) {
        this.builder = builder;
        this.upstream = upstream;
    }

    @Bean
    @RateLimited(name = "per-user")
    @RateLimited(name = "per-address")
    @RateLimited(name = "per-endpoint")
    RouteLocator threeLimitsRoute() {
        return route("/three-limits", "answer");
    }

    @Bean
    @RateLimited(name = "per-second")
    @RateLimited(name = "per-hour")
    RouteLocator twoPeriodsRoute() {
        return route("/two-periods", "answer");
    }

    @Bean
    @RateLimited(name = "cost")
    RouteLocator costRoute() {
        return route("/cost", "answer");
    }

    @Bean
    @RateLimited(name = "condition")
    RouteLocator conditionRoute() {
        return route("/condition", "answer");
    }

    @Bean
    @RateLimited(name = "tiers")
    RouteLocator tiersRoute() {
        return route("/tiers", "answer");
    }

    @Bean
    @RateLimited(name = "plans")
    RouteLocator plansRoute() {
        return route("/plans", "answer");
    }

    @Bean
    @RateLimited(name = "short-wait")
    RouteLocator shortWaitRoute() {
        return route("/short-wait", "answer");
    }

    @Bean
    @RateLimited(name = "long-wait")
    RouteLocator longWaitRoute() {
        return route("/long-wait", "answer");
    }

    @Bean
    @RateLimited(name = "fallback", fallback = "forward:/busy")
    RouteLocator fallbackRoute() {
        return route("/fallback", "answer");
    }

    @Bean
    @RateLimited(name = "shadow")
    RouteLocator shadowRoute() {
        return route("/shadow", "answer");
    }

    @Bean
    @RateLimited(name = "disabled")
    RouteLocator disabledRoute() {
        return route("/disabled", "answer");
    }

    @Bean
    @RateLimited(name = "missing-shared")
    RouteLocator missingSharedRoute() {
        return route("/missing-shared", "answer");
    }

    @Bean
    @RateLimited(name = "missing-deny")
    RouteLocator missingDenyRoute() {
        return route("/missing-deny", "answer");
    }

    @Bean
    @RateLimited(name = "missing-skip")
    RouteLocator missingSkipRoute() {
        return route("/missing-skip", "answer");
    }

    @Bean
    @RateLimited(name = "address")
    RouteLocator addressRoute() {
        return route("/address", "answer");
    }

    @Bean
    @RateLimited(name = "root")
    RouteLocator rootRoute() {
        return route("/root/{id}/{rest}", "answer");
    }

    @Bean
    @RateLimited(name = "rendered")
    RouteLocator renderedRoute() {
        return route("/rendered", "answer");
    }

    @Bean
    @RateLimited(name = "login")
    RouteLocator loginRoute() {
        return route("/login", "answer");
    }

    @Bean
    @RateLimited(name = "block")
    RouteLocator blockRoute() {
        return route("/block", "answer");
    }

    @Bean
    @RateLimited(name = "calendar")
    RouteLocator calendarRoute() {
        return route("/calendar", "answer");
    }

    @Bean
    @RateLimited(name = "warm-up")
    RouteLocator warmUpRoute() {
        return route("/warm-up", "answer");
    }

    @Bean
    @CircuitProtected(name = "failure-rate")
    RouteLocator failureRateRoute() {
        return route("/failure-rate", "answer");
    }

    @Bean
    @CircuitProtected(name = "statuses")
    RouteLocator statusesRoute() {
        return route("/statuses", "answer");
    }

    @Bean
    @CircuitProtected(name = "timeout")
    RouteLocator timeoutRoute() {
        return route("/timeout", "answer");
    }

    @Bean
    @CircuitProtected(name = "capped")
    RouteLocator cappedRoute() {
        return route("/capped", "answer");
    }

    @Bean
    @CircuitProtected(name = "adaptive")
    RouteLocator adaptiveRoute() {
        return route("/adaptive", "answer");
    }

    @Bean
    @RateLimited(rate = "1/1h", key = "ip")
    RouteLocator twinRoutes() {
        return () -> route("/twin-a", "answer")
                .getRoutes()
                .concatWith(route("/twin-b", "answer").getRoutes());
    }

    @Bean
    @RateLimited(name = "filtered")
    RouteLocator filteredRoute() {
        return route(
                "/filtered",
                filters -> filters.retry(retry -> retry.setRetries(2)
                                .setSeries(HttpStatus.Series.CLIENT_ERROR, HttpStatus.Series.SERVER_ERROR))
                        .removeResponseHeader("Server")
                        .setPath("/upstream/answer"));
    }

    @Bean
    @RateLimited(name = "streams")
    @CircuitProtected(name = "streams")
    RouteLocator eventsRoute() {
        return route("/events", "events");
    }

    @Bean
    @RateLimited(name = "streams")
    @CircuitProtected(name = "streams")
    RouteLocator echoRoute() {
        return route("/echo", "echo");
    }

    @Bean
    @RateLimited(name = "streams")
    @CircuitProtected(name = "upload")
    RouteLocator uploadRoute() {
        return route("/upload", "upload");
    }

    private RouteLocator route(String path, String handler) {
        return route(path, filters -> filters.setPath("/upstream/" + handler));
    }

    private RouteLocator route(String path, UnaryOperator<GatewayFilterSpec> filters) {
        return builder.routes()
                .route(
                        path.substring(1),
                        route -> route.path(path).filters(filters::apply).uri(upstream))
                .build();
    }
}
