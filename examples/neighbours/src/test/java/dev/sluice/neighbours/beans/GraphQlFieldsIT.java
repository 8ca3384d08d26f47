package dev.sluice.neighbours.beans;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.annotation.RateLimited;
import dev.sluice.neighbours.App;
import dev.sluice.neighbours.Library;
import dev.sluice.neighbours.Server;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.springframework.graphql.data.method.annotation.BatchMapping;
import org.springframework.graphql.data.method.annotation.QueryMapping;
import org.springframework.graphql.data.method.annotation.SchemaMapping;
import org.springframework.stereotype.Controller;
import reactor.core.publisher.Mono;

class GraphQlFieldsIT {

    public record Shelf(int number) {}

    @Controller
    static class Shelves {
        @QueryMapping
        @RateLimited(rate = "100/1h")
        public Mono<Shelf> shelf() {
            return Mono.delay(Duration.ofMillis(20)).thenReturn(new Shelf(1));
        }

        @SchemaMapping
        @RateLimited(rate = "1/1h", key = "header['X-User']")
        public String first(Shelf shelf) {
            return "Emma";
        }

        @BatchMapping
        @RateLimited(rate = "1/1h", key = "header['X-User']")
        public Map<Shelf, String> last(List<Shelf> shelves) {
            return Map.of(shelves.get(0), "Emma");
        }
    }

    @Test
    void aFieldBelowAnAsynchronousOneSeesTheRequest() {
        try (App app =
                App.on(Server.TOMCAT, Shelves.class).with(Library.GRAPHQL).start()) {
            for (String field : List.of("first", "last")) {
                Function<String, HttpResponse<String>> ask =
                        user -> app.post("/graphql", "{\"query\":\"{ shelf { " + field + " } }\"}", "X-User", user);

                assertThat(ask.apply("ann").body()).contains("Emma");
                assertThat(ask.apply("bob").body()).contains("Emma");
                HttpResponse<String> refused = ask.apply("ann");
                assertThat(refused.body()).contains("TOO_MANY_REQUESTS");
                assertThat(refused.headers().firstValue("RateLimit")).isPresent();
            }
        }
    }
}
