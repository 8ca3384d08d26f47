package com.example;

import dev.sluice.annotation.CircuitProtected;
import dev.sluice.annotation.RateLimited;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.cloud.gateway.route.RouteLocator;
import org.springframework.cloud.gateway.route.builder.RouteLocatorBuilder;
import org.springframework.context.annotation.Bean;

/** Its routes answer by themselves, so that it needs no upstream. */
@SpringBootApplication
public class GatewayApplication {

    public static void main(String[] args) {
        SpringApplication.run(GatewayApplication.class, args);
    }

    @Bean
    @RateLimited(rate = "5/1m", key = "ip")
    RouteLocator orders(RouteLocatorBuilder routes) {
        return answering(routes, "/order", 200);
    }

    @Bean
    @CircuitProtected(consecutiveFailures = 3, openFor = "30s")
    RouteLocator payments(RouteLocatorBuilder routes) {
        return answering(routes, "/pay", 500);
    }

    private static RouteLocator answering(RouteLocatorBuilder routes, String path, int status) {
        return routes.routes()
                .route(route ->
                        route.path(path).filters(f -> f.setStatus(status)).uri("no://op"))
                .build();
    }
}
