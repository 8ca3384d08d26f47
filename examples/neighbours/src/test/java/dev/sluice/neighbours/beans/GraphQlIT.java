package dev.sluice.neighbours.beans;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.annotation.RateLimited;
import dev.sluice.neighbours.App;
import dev.sluice.neighbours.Library;
import dev.sluice.neighbours.Server;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.graphql.data.method.annotation.MutationMapping;
import org.springframework.graphql.data.method.annotation.QueryMapping;
import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.ResponseBody;
import reactor.core.publisher.Mono;

class GraphQlIT {

    @Controller
    @RateLimited(rate = "1/1h", key = "header['X-User']")
    static class Books {
        @GetMapping("/book")
        @ResponseBody
        public Mono<String> rest() {
            return Mono.just("Emma");
        }

        @QueryMapping
        public Mono<String> book() {
            return Mono.just("Emma");
        }

        @MutationMapping
        public Mono<String> lend() {
            return Mono.just("Emma");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"TOMCAT", "NETTY"})
    void aControllersLimitCoversItsQueriesAndARefusalSaysHowLongToWait(Server server) {
        try (App app = App.on(server, Books.class).with(Library.GRAPHQL).start()) {
            for (String operation : List.of("{ book }", "mutation { lend }")) {
                Function<String, String> ask =
                        user -> app.post("/graphql", "{\"query\":\"" + operation + "\"}", "X-User", user)
                                .body();

                assertThat(ask.apply("ann")).contains("Emma");
                assertThat(ask.apply("bob")).contains("Emma");
                assertThat(ask.apply("ann"))
                        .doesNotContain("Emma")
                        .contains("\"classification\":\"TOO_MANY_REQUESTS\"", "\"status\":429")
                        .containsPattern("\"retryAfter\":3[56]\\d\\d");
            }
        }
    }
}
