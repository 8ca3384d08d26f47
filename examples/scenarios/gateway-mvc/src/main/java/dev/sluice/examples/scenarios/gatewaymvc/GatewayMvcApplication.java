package dev.sluice.examples.scenarios.gatewaymvc;

import static org.springframework.cloud.gateway.server.mvc.filter.BeforeFilterFunctions.prefixPath;
import static org.springframework.cloud.gateway.server.mvc.filter.BeforeFilterFunctions.uri;
import static org.springframework.cloud.gateway.server.mvc.handler.GatewayRouterFunctions.route;
import static org.springframework.cloud.gateway.server.mvc.handler.HandlerFunctions.http;

import dev.sluice.annotation.CircuitProtected;
import dev.sluice.annotation.RateLimited;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.web.servlet.function.RouterFunction;
import org.springframework.web.servlet.function.ServerResponse;

/** A gateway that is its own upstream, over HTTP. */
@SpringBootApplication
public class GatewayMvcApplication {

    public static void main(String[] args) {
        SpringApplication.run(GatewayMvcApplication.class, args);
    }

    @Bean
    @RateLimited(rate = "2/1h", key = "header['X-User-ID']")
    @CircuitProtected(fallback = "busy")
    RouterFunction<ServerResponse> shop(@Value("${server.port}") int port) {
        return route("shop")
                .GET("/shop/**", http())
                .before(uri("http://127.0.0.1:" + port))
                .before(prefixPath("/upstream"))
                .build();
    }

    ServerResponse busy() {
        return ServerResponse.ok().body("busy");
    }
}
