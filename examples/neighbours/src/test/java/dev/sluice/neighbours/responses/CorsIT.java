package dev.sluice.neighbours.responses;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.annotation.CircuitProtected;
import dev.sluice.annotation.RateLimited;
import dev.sluice.neighbours.App;
import dev.sluice.neighbours.Library;
import dev.sluice.neighbours.Server;
import java.net.http.HttpResponse;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.CrossOrigin;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Mono;

/** Where CORS allows an origin, its scripts can read how long to wait. */
class CorsIT {

    private static final String ORIGIN = "https://shop.example";

    @RestController
    @CrossOrigin(origins = ORIGIN, exposedHeaders = "X-Own")
    static class Orders {
        @GetMapping("/limited")
        @RateLimited(rate = "1/1h")
        public Mono<String> limited() {
            return Mono.just("order");
        }

        @GetMapping("/broken")
        @CircuitProtected(consecutiveFailures = 1)
        public Mono<ResponseEntity<String>> broken() {
            return Mono.just(ResponseEntity.status(500).build());
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"TOMCAT", "NETTY"})
    void onAControllerBesideTheApplicationsOwnHeaders(Server server) {
        try (App app = App.on(server, Orders.class).start()) {
            assertThat(exposed(app, "/limited", 200)).contains("X-Own", "RateLimit", "X-RateLimit-Remaining");
            assertThat(exposed(app, "/limited", 429)).contains("X-Own", "RateLimit", "Retry-After");
            assertThat(app.get("/broken").statusCode()).isEqualTo(500);
            assertThat(exposed(app, "/broken", 503)).contains("X-Own", "Retry-After");
            assertThat(app.get("/limited").headers().allValues("Access-Control-Expose-Headers"))
                    .isEmpty();
        }
    }

    @Test
    void onARoute() {
        try (App app = App.on(Server.NETTY)
                .with(Library.GATEWAY)
                .properties(
                        App.GATEWAY + ".globalcors.cors-configurations.[/**].allowed-origins=" + ORIGIN,
                        App.GATEWAY + ".routes[0].id=closed",
                        App.GATEWAY + ".routes[0].uri=no://op",
                        App.GATEWAY + ".routes[0].predicates[0]=Path=/**",
                        App.GATEWAY + ".routes[0].filters[0]=RateLimited=1/1h")
                .start()) {
            assertThat(exposed(app, "/any", 200)).contains("RateLimit");
            assertThat(exposed(app, "/any", 429)).contains("RateLimit", "Retry-After");
        }
    }

    private static List<String> exposed(App app, String path, int status) {
        HttpResponse<String> response = app.get(path, "Origin", ORIGIN);
        assertThat(response.statusCode()).isEqualTo(status);
        assertThat(response.headers().allValues("Access-Control-Allow-Origin")).containsExactly(ORIGIN);
        return List.of(String.join(",", response.headers().allValues("Access-Control-Expose-Headers"))
                .split(", ?"));
    }
}
