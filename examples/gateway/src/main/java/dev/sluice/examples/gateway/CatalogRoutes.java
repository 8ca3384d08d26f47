package dev.sluice.examples.gateway;

import dev.sluice.annotation.CircuitProtected;
import dev.sluice.annotation.RateLimited;
import org.springframework.cloud.gateway.route.RouteLocator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Limits by caller, stacked and from properties, and a breaker with a fallback. */
@Configuration(proxyBeanMethods = false)
class CatalogRoutes {

    @Bean
    @RateLimited(name = "products", rate = "10/1m", key = "ip")
    RouteLocator products(Shop shop) {
        return shop.route("products", "/api/products", "/internal/products");
    }

    /** Both limits are charged or neither, so a user who keeps being refused uses up nothing of the others' share. */
    @Bean
    @RateLimited(name = "search-per-user", rate = "3/1m", key = "header['X-User-ID'] ?: ip")
    @RateLimited(name = "search-overall", rate = "5/1m")
    RouteLocator search(Shop shop) {
        return shop.route("search", "/api/search", "/internal/products");
    }

    /** This limit's settings are in application.yml. */
    @Bean
    @RateLimited(name = "reports")
    RouteLocator reports(Shop shop) {
        return shop.route("reports", "/api/report", "/internal/products");
    }

    @Bean
    @CircuitProtected(name = "recommendations", failureRate = 50, window = "20", fallback = "forward:/bestsellers")
    RouteLocator recommendations(Shop shop) {
        return shop.route("recommendations", "/api/recommendations", "/internal/recommendations");
    }
}
