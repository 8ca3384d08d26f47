package dev.sluice.neighbours.keys;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.annotation.RateLimited;
import dev.sluice.neighbours.App;
import dev.sluice.neighbours.Library;
import dev.sluice.neighbours.Server;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.annotation.Bean;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import org.springframework.web.reactive.function.server.RouterFunction;
import org.springframework.web.reactive.function.server.RouterFunctions;
import org.springframework.web.reactive.function.server.ServerResponse;
import reactor.core.publisher.Mono;

/** A faulty cost is the client's fault: 400, no charge, no fallback and no stack trace. */
@ExtendWith(OutputCaptureExtension.class)
class FaultyCostIT {

    private static final String[] LIMIT = {
        "sluice.limits.work.rate=5/1h", "sluice.limits.work.key=path", "sluice.limits.work.cost=header['X-Cost']"
    };

    @RestController
    static class Api {
        @GetMapping("/controller")
        @RateLimited(name = "work")
        public Mono<String> work() {
            return Mono.just("ok");
        }

        @GetMapping("/fallback")
        @RateLimited(name = "work", fallback = "busy")
        public Mono<String> withFallback() {
            return Mono.just("ok");
        }

        Mono<String> busy(Throwable cause) {
            return Mono.just("busy");
        }

        @GetMapping("/upstream")
        public Mono<String> upstream() {
            return Mono.just("ok");
        }
    }

    @RestControllerAdvice
    static class CatchAll {
        @ExceptionHandler
        ResponseEntity<String> handle(Exception exception) {
            return ResponseEntity.status(500).build();
        }
    }

    static class MvcRouter {
        @Bean
        @RateLimited(name = "work")
        org.springframework.web.servlet.function.RouterFunction<?> router() {
            return org.springframework.web.servlet.function.RouterFunctions.route()
                    .GET(
                            "/router",
                            request -> org.springframework.web.servlet.function.ServerResponse.ok()
                                    .build())
                    .build();
        }
    }

    static class WebFluxRouter {
        @Bean
        @RateLimited(name = "work")
        RouterFunction<ServerResponse> router() {
            return RouterFunctions.route()
                    .GET("/router", request -> ServerResponse.ok().build())
                    .build();
        }
    }

    @Test
    void inSpringMvc(CapturedOutput log) {
        try (App app = App.on(Server.TOMCAT, Api.class, CatchAll.class, MvcRouter.class)
                .properties(LIMIT)
                .start()) {
            List.of("/controller", "/router").forEach(path -> refusesFaultyCosts(app, path));
            assertThat(app.get("/fallback", "X-Cost", "-1").statusCode()).isEqualTo(400);

            Changes.apply(app, Map.of("sluice.limits.work.cost", "path.repeat(header['X-Cost']).length()"));
            assertThat(app.get("/controller", "X-Cost", "abc").statusCode()).isEqualTo(400);

            Changes.apply(app, Map.of("sluice.limits.work.shadow", "true"));
            assertThat(app.get("/controller", "X-Cost", "abc").statusCode()).isEqualTo(200);
        }
        assertThat(log.getAll()).doesNotContain("\tat ");
    }

    @Test
    void inWebFluxAndOnRoutes(CapturedOutput log) {
        try (App app = App.on(Server.NETTY, Api.class, CatchAll.class, WebFluxRouter.class)
                .with(Library.GATEWAY)
                .properties(LIMIT)
                .properties(
                        App.GATEWAY + ".routes[0].id=route",
                        App.GATEWAY + ".routes[0].uri=forward:/upstream",
                        App.GATEWAY + ".routes[0].predicates[0]=Path=/route",
                        App.GATEWAY + ".routes[0].filters[0]=RateLimited=work")
                .start()) {
            List.of("/controller", "/router", "/route").forEach(path -> refusesFaultyCosts(app, path));
        }
        assertThat(log.getAll()).doesNotContain("\tat ");
    }

    private static void refusesFaultyCosts(App app, String path) {
        for (String cost : List.of("-1", "abc", "", "NaN", "Infinity", "-1e-999", "1e9999999999", "9".repeat(2000))) {
            assertThat(app.get(path, "X-Cost", cost).statusCode())
                    .as(path + " " + cost)
                    .isEqualTo(400);
        }
        HttpResponse<String> missing = app.get(path);
        assertThat(missing.statusCode()).isEqualTo(400);
        assertThat(missing.body()).contains("\"title\":\"Bad Request\"", "cost");
        for (String cost : List.of("9223372036854775807", "18446744073709551617", "1e999999999")) {
            assertThat(app.get(path, "X-Cost", cost).statusCode())
                    .as(path + " " + cost)
                    .isEqualTo(429);
        }
        assertThat(app.get(path, "X-Cost", "1e-999999999").headers().firstValue("X-RateLimit-Remaining"))
                .hasValue("4");
    }
}
