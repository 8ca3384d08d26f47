package dev.sluice.examples.scenarios.mvc;

import static org.springframework.web.servlet.function.RouterFunctions.route;

import dev.sluice.annotation.CircuitProtected;
import dev.sluice.annotation.RateLimited;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.web.servlet.function.RouterFunction;
import org.springframework.web.servlet.function.ServerRequest;
import org.springframework.web.servlet.function.ServerResponse;

/** Annotated router functions. */
@Configuration(proxyBeanMethods = false)
class MvcRouters {

    @Bean
    @RateLimited(rate = "2/1h", key = "pathVar['id']")
    RouterFunction<ServerResponse> limitedRouter() {
        return route().GET("/fn/one/{id}", this::wish)
                .GET("/fn/other/{id}", this::wish)
                .build();
    }

    @Bean
    @RateLimited(rate = "1/1h", key = "{user, route}", fallback = "busy")
    RouterFunction<ServerResponse> politeRouter() {
        return route().GET("/fn/polite/{id}", this::wish)
                .GET("/fn/polite", this::wish)
                .build();
    }

    @Bean
    @CircuitProtected(consecutiveFailures = 2, openFor = "1h")
    RouterFunction<ServerResponse> fragileRouter() {
        return route().GET("/fn/fragile", this::wish).build();
    }

    @Bean
    @CircuitProtected(consecutiveFailures = 2, openFor = "1h", fallback = "busy")
    RouterFunction<ServerResponse> coveredRouter() {
        return route().GET("/fn/covered", this::wish).build();
    }

    @Bean
    @RateLimited(rate = "1/1h")
    @CircuitProtected
    RouterFunction<ServerResponse> lateRouter() {
        return route().GET(
                        "/fn/late",
                        request -> ServerResponse.async(CompletableFuture.supplyAsync(
                                () -> ServerResponse.ok().body("late"),
                                CompletableFuture.delayedExecutor(100, TimeUnit.MILLISECONDS))))
                .build();
    }

    ServerResponse busy(ServerRequest request, Throwable cause) {
        return ServerResponse.ok().body(request.path() + " " + cause.getClass().getSimpleName());
    }

    private ServerResponse wish(ServerRequest request) {
        return ServerResponse.status(Integer.parseInt(request.param("status").orElse("200")))
                .body("handled");
    }
}
