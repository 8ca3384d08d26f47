package dev.sluice.neighbours.since3;

import dev.sluice.annotation.CircuitProtected;
import dev.sluice.annotation.RateLimited;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.reactor.netty.NettyReactiveWebServerFactory;
import org.springframework.cloud.gateway.route.RouteLocator;
import org.springframework.cloud.gateway.route.builder.RouteLocatorBuilder;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** For {@link AotIT}. */
@Configuration
@EnableAutoConfiguration
public class AotGateway {

    public static void main(String[] arguments) {
        AotProcess.announce(SpringApplication.run(AotGateway.class, arguments));
    }

    @Bean
    NettyReactiveWebServerFactory server() {
        return new NettyReactiveWebServerFactory();
    }

    @Bean
    @RateLimited(rate = "2/h", key = "ip")
    RouteLocator limited(RouteLocatorBuilder routes, @Value("${upstream}") String upstream) {
        return routes.routes()
                .route(route -> route.path("/limited").uri(upstream))
                .build();
    }

    @Bean
    @CircuitProtected(consecutiveFailures = 1, openFor = "1h", fallback = "forward:/busy")
    RouteLocator guarded(RouteLocatorBuilder routes, @Value("${upstream}") String upstream) {
        return routes.routes()
                .route(route -> route.path("/protected/*").uri(upstream))
                .build();
    }

    @RestController
    static class Fallback {

        @GetMapping("/busy")
        String busy() {
            return "busy";
        }
    }
}
