package dev.sluice.examples.gateway;

import dev.sluice.annotation.CircuitProtected;
import dev.sluice.annotation.RateLimited;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.cloud.gateway.route.RouteLocator;
import org.springframework.cloud.gateway.route.builder.RouteLocatorBuilder;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Orders, protected at the gateway or by the shop itself. */
@Configuration(proxyBeanMethods = false)
class OrderRoutes {

    /** Each user may order five times a minute, and three failures in a row stop all orders for 30 seconds. */
    @Bean
    @RateLimited(name = "orders", rate = "5/1m", key = "header['X-User-ID']")
    @CircuitProtected(name = "orders", consecutiveFailures = 3, openFor = "30s")
    RouteLocator orders(RouteLocatorBuilder builder, @Value("${shop.url}") String shop) {
        return builder.routes()
                .route(
                        "orders",
                        route -> route.path("/api/order/create")
                                .filters(filters -> filters.setPath("/internal/orders"))
                                .uri(shop))
                .build();
    }

    /** Leads to the shop's own limit and breaker. Their refusals pass through, and are no failures for this one. */
    @Bean
    @CircuitProtected(name = "shop", consecutiveFailures = 5)
    RouteLocator shopOrders(Shop shop) {
        return shop.route("shop-orders", "/shop/order/create", "/api/order/create");
    }
}
