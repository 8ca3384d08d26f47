package dev.sluice.neighbours.beans;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.annotation.CircuitProtected;
import dev.sluice.neighbours.App;
import dev.sluice.neighbours.Breakers;
import dev.sluice.neighbours.Library;
import dev.sluice.neighbours.Server;
import graphql.GraphqlErrorBuilder;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.Bean;
import org.springframework.graphql.data.method.annotation.Argument;
import org.springframework.graphql.data.method.annotation.QueryMapping;
import org.springframework.graphql.execution.DataFetcherExceptionResolver;
import org.springframework.graphql.execution.ErrorType;
import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.ResponseBody;
import reactor.core.publisher.Mono;

/** An exception that a resolver classifies as the client's fault is no failure. Each one's message is its classification. */
class GraphQlErrorsIT {

    static class Resolvers {
        @Bean
        DataFetcherExceptionResolver byMessage() {
            return (exception, field) -> exception instanceof IllegalArgumentException
                    ? Mono.just(List.of(GraphqlErrorBuilder.newError(field)
                            .message("No " + field.getField().getName())
                            .errorType(ErrorType.valueOf(exception.getMessage()))
                            .build()))
                    : Mono.empty();
        }
    }

    static class Catalogue {
        @CircuitProtected(name = "catalogue")
        public Mono<String> find(String fault) {
            return Mono.delay(Duration.ofMillis(1)).then(Mono.error(new IllegalArgumentException(fault)));
        }
    }

    @Controller
    static class People {
        @Autowired
        Catalogue catalogue;

        @QueryMapping
        @CircuitProtected(name = "author")
        public Mono<String> author(@Argument String fault) {
            return Mono.error(fault == null ? new IllegalStateException() : new IllegalArgumentException(fault));
        }

        @QueryMapping
        public Mono<String> editor(@Argument String fault) {
            return Mono.delay(Duration.ofMillis(1)).then(Mono.defer(() -> catalogue.find(fault)));
        }

        @QueryMapping
        @CircuitProtected(name = "printer", fallback = "anyone")
        public Mono<String> printer(@Argument String fault) {
            return Mono.error(new IllegalArgumentException(fault));
        }

        Mono<String> anyone() {
            return Mono.just("anyone");
        }

        @GetMapping("/editor")
        @ResponseBody
        public Mono<String> rest() {
            return catalogue.find("NOT_FOUND");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"TOMCAT", "NETTY"})
    void whatTheClientIsToldDecides(Server server) {
        try (App app = App.on(server, People.class, Catalogue.class, Resolvers.class)
                .with(Library.GRAPHQL)
                .start()) {
            for (String fault : List.of("NOT_FOUND", "BAD_REQUEST", "FORBIDDEN", "UNAUTHORIZED")) {
                assertThat(ask(app, "author(fault: '" + fault + "')")).contains("No author", fault);
            }
            Breakers.assertCounted(app, "author", 4, 0);
            assertThat(ask(app, "a: author(fault: 'INTERNAL_ERROR') b: author c: author(fault: 'NOT_FOUND')"))
                    .contains("INTERNAL_ERROR", "NOT_FOUND");
            Breakers.assertCounted(app, "author", 5, 2);

            assertThat(ask(app, "editor(fault: 'NOT_FOUND')")).contains("NOT_FOUND");
            Breakers.assertCounted(app, "catalogue", 1, 0);
            assertThat(app.get("/editor").statusCode()).isEqualTo(500);
            Breakers.assertCounted(app, "catalogue", 1, 1);

            assertThat(ask(app, "printer(fault: 'NOT_FOUND')"))
                    .contains("NOT_FOUND")
                    .doesNotContain("anyone");
            assertThat(ask(app, "printer(fault: 'INTERNAL_ERROR')")).contains("anyone");
            Breakers.assertCounted(app, "printer", 1, 1);
        }
    }

    @Controller
    static class Sellers {
        @QueryMapping
        @CircuitProtected(name = "seller")
        public String seller(@Argument String fault) {
            throw new IllegalArgumentException(fault);
        }
    }

    @Test
    void unknownIdsLeaveABlockingHandlersBreakerClosed() {
        try (App app = App.on(Server.TOMCAT, Sellers.class, Resolvers.class)
                .with(Library.GRAPHQL)
                .start()) {
            for (int i = 0; i < 12; i++) {
                assertThat(ask(app, "seller(fault: 'NOT_FOUND')")).contains("NOT_FOUND");
            }
            Breakers.assertCounted(app, "seller", 12, 0);
        }
    }

    @Test
    void aResolverThatThrowsLeavesTheExceptionAFailure() {
        try (App app = App.on(Server.TOMCAT, Sellers.class, Resolvers.class)
                .with(Library.GRAPHQL)
                .start()) {
            assertThat(ask(app, "seller(fault: 'no such classification')")).contains("INTERNAL_ERROR");
            Breakers.assertCounted(app, "seller", 0, 1);
        }
    }

    private static String ask(App app, String fields) {
        return app.post("/graphql", "{\"query\":\"{ " + fields.replace("'", "\\\"") + " }\"}")
                .body();
    }
}
