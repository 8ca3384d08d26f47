package dev.sluice.examples.scenarios.reactive;

import static org.springframework.web.reactive.function.server.RouterFunctions.route;

import dev.sluice.annotation.CircuitProtected;
import dev.sluice.annotation.RateLimited;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.web.reactive.function.server.RouterFunction;
import org.springframework.web.reactive.function.server.ServerRequest;
import org.springframework.web.reactive.function.server.ServerResponse;
import reactor.core.publisher.Mono;

/** Annotated router functions. */
@Configuration(proxyBeanMethods = false)
class WebFluxRouters {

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
    @CircuitProtected(timeout = "100ms")
    RouterFunction<ServerResponse> silentRouter() {
        return route().GET("/fn/silent", request -> Mono.never()).build();
    }

    Mono<ServerResponse> busy(ServerRequest request, Throwable cause) {
        return ServerResponse.ok()
                .bodyValue(request.path() + " " + cause.getClass().getSimpleName());
    }

    private Mono<ServerResponse> wish(ServerRequest request) {
        return ServerResponse.status(
                        Integer.parseInt(request.queryParam("status").orElse("200")))
                .bodyValue("handled");
    }
}
