package dev.sluice.examples.gateway;

import static dev.sluice.annotation.Algorithm.FIXED_WINDOW;
import static dev.sluice.annotation.Algorithm.LEAKY_BUCKET;
import static dev.sluice.annotation.Algorithm.SLIDING_WINDOW;
import static dev.sluice.annotation.Algorithm.TOKEN_BUCKET;

import dev.sluice.annotation.RateLimited;
import org.springframework.cloud.gateway.route.RouteLocator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Ten calls a second, counted in each of the four ways. */
@Configuration(proxyBeanMethods = false)
class AlgorithmRoutes {

    @Bean
    @RateLimited(name = "sliding-window", algo = SLIDING_WINDOW, rate = "10/s")
    RouteLocator slidingWindow(Shop shop) {
        return shop.route("sliding-window", "/algorithms/sliding-window", "/internal/products");
    }

    @Bean
    @RateLimited(name = "token-bucket", algo = TOKEN_BUCKET, rate = "10/s", burst = 10)
    RouteLocator tokenBucket(Shop shop) {
        return shop.route("token-bucket", "/algorithms/token-bucket", "/internal/products");
    }

    @Bean
    @RateLimited(name = "fixed-window", algo = FIXED_WINDOW, rate = "10/s")
    RouteLocator fixedWindow(Shop shop) {
        return shop.route("fixed-window", "/algorithms/fixed-window", "/internal/products");
    }

    @Bean
    @RateLimited(name = "leaky-bucket", algo = LEAKY_BUCKET, rate = "10/s", burst = 10)
    RouteLocator leakyBucket(Shop shop) {
        return shop.route("leaky-bucket", "/algorithms/leaky-bucket", "/internal/products");
    }
}
