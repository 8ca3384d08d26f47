package dev.sluice.neighbours;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.annotation.RateLimited;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Mono;

class ServersIT {

    @RestController
    static class Hello {

        @GetMapping("/hello")
        @RateLimited(rate = "1/1h")
        public Mono<String> hello() {
            return Mono.just("hello");
        }
    }

    @ParameterizedTest
    @MethodSource("dev.sluice.neighbours.Server#all")
    void aLimitHoldsOnEveryServer(Server server) {
        try (App app = App.on(server, Hello.class).start()) {
            assertThat(app.statuses(2, "/hello")).containsExactly(200, 429);
        }
    }

    @Test
    void aLimitHoldsBesideManyLibraries() {
        try (App app = App.on(Server.NETTY, Hello.class)
                .with(Library.ACTUATOR, Library.GATEWAY, Library.RESILIENCE4J, Library.GRAPHQL, Library.FEIGN)
                .start()) {
            assertThat(app.statuses(2, "/hello")).containsExactly(200, 429);
        }
    }
}
