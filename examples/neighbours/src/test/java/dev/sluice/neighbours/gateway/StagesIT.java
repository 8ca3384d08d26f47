package dev.sluice.neighbours.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.gateway.SluiceFilters;
import dev.sluice.neighbours.App;
import dev.sluice.neighbours.Breakers;
import dev.sluice.neighbours.Library;
import dev.sluice.neighbours.Server;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.circuitbreaker.CircuitBreakerRegistry;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.springframework.cloud.gateway.filter.GatewayFilter;
import org.springframework.cloud.gateway.route.RouteLocator;
import org.springframework.cloud.gateway.route.builder.RouteLocatorBuilder;
import org.springframework.context.annotation.Bean;
import reactor.core.publisher.Mono;

/** A breaker counts only what the upstream did, whatever is listed around it. */
class StagesIT {

    static class Stages {
        final AtomicInteger attempts = new AtomicInteger();

        @Bean
        RouteLocator locator(RouteLocatorBuilder routes) {
            GatewayFilter between = (exchange, chain) -> chain.filter(exchange);
            GatewayFilter thirdTimeNotFound = (exchange, chain) -> Mono.defer(() -> {
                if (attempts.incrementAndGet() < 3) {
                    return Mono.error(new IOException("refused"));
                }
                exchange.getResponse().setRawStatusCode(404);
                return Mono.empty();
            });
            return routes.routes()
                    .route(route -> route.path("/closed")
                            .filters(f -> f.filter(SluiceFilters.circuitProtected("probed"))
                                    .filter(between)
                                    .filter(SluiceFilters.rateLimited("closed")))
                            .uri("no://op"))
                    .route(route -> route.path("/retried")
                            .filters(f -> f.retry(2)
                                    .filter(SluiceFilters.circuitProtected("retried"))
                                    .filter(thirdTimeNotFound))
                            .uri("no://op"))
                    .build();
        }
    }

    private static final App app = App.on(Server.NETTY, Stages.class)
            .with(Library.GATEWAY, Library.RESILIENCE4J)
            .properties("sluice.limits.closed.rate=0/1h", "sluice.breakers.probed.consecutive-failures=1")
            .start();

    @Test
    void aLaterLimitsRefusalIsNoProbe() {
        CircuitBreaker breaker = app.bean(CircuitBreakerRegistry.class).circuitBreaker("probed");
        breaker.transitionToOpenState();
        breaker.transitionToHalfOpenState();

        assertThat(app.statuses(3, "/closed")).containsOnly(429);
        assertThat(breaker.getState()).isEqualTo(CircuitBreaker.State.HALF_OPEN);
    }

    @Test
    void eachFailedAttemptBehindRetryCounts() {
        assertThat(app.get("/retried").statusCode()).isEqualTo(404);
        Breakers.assertCounted(app, "retried", 1, 2);
    }

    @AfterAll
    static void stop() {
        app.close();
    }
}
