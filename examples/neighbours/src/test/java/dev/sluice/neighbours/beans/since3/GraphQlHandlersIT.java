package dev.sluice.neighbours.beans.since3;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.annotation.CircuitProtected;
import dev.sluice.annotation.RateLimited;
import dev.sluice.neighbours.App;
import dev.sluice.neighbours.Breakers;
import dev.sluice.neighbours.Library;
import dev.sluice.neighbours.Server;
import graphql.GraphQLError;
import graphql.GraphqlErrorBuilder;
import java.util.NoSuchElementException;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.graphql.data.method.annotation.GraphQlExceptionHandler;
import org.springframework.graphql.data.method.annotation.QueryMapping;
import org.springframework.graphql.data.method.annotation.SchemaMapping;
import org.springframework.graphql.execution.ErrorType;
import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.ControllerAdvice;
import reactor.core.publisher.Mono;

/** An exception that a {@code @GraphQlExceptionHandler} classifies as the client's fault is no failure. */
class GraphQlHandlersIT {

    public record Shelf(int number) {}

    static class Catalogue {
        @CircuitProtected(name = "catalogue")
        public Mono<String> find() {
            return Mono.error(new NoSuchElementException());
        }

        @CircuitProtected(name = "blocking")
        @RateLimited(rate = "1/1h", refundIf = "status == 500")
        public String get() {
            throw new NoSuchElementException();
        }
    }

    @Controller
    static class Authors {
        @Autowired
        Catalogue catalogue;

        @QueryMapping("author")
        public Mono<String> find() {
            return catalogue.find();
        }

        @SchemaMapping
        public Mono<String> first(Shelf shelf) {
            return catalogue.find();
        }

        @SchemaMapping(typeName = "Labelled")
        public Mono<String> label() {
            return catalogue.find();
        }

        @QueryMapping
        public Callable<String> seller() {
            return catalogue::get;
        }

        @QueryMapping
        @CircuitProtected(name = "printer", fallback = "anyone")
        public Mono<String> printer() {
            return Mono.error(new IllegalArgumentException());
        }

        Mono<String> anyone() {
            return Mono.just("anyone");
        }

        @GraphQlExceptionHandler
        public GraphQLError notFound(GraphqlErrorBuilder<?> error, NoSuchElementException exception) {
            return error.message("Unknown").errorType(ErrorType.NOT_FOUND).build();
        }
    }

    @Controller
    static class Editors {
        @Autowired
        Catalogue catalogue;

        @QueryMapping
        public Mono<String> editor() {
            return catalogue.find();
        }

        @QueryMapping
        public Shelf shelf() {
            return new Shelf(1);
        }
    }

    @ControllerAdvice
    static class Advice {
        @GraphQlExceptionHandler
        public GraphQLError invalid(GraphqlErrorBuilder<?> error, IllegalArgumentException exception) {
            return error.message("Invalid").errorType(ErrorType.BAD_REQUEST).build();
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"TOMCAT", "NETTY"})
    void aControllersHandlerCountsForItsOwnFieldsAndAnAdvicesForAll(Server server) {
        try (App app = start(server)) {
            assertThat(ask(app, "author")).contains("NOT_FOUND");
            Breakers.assertCounted(app, "catalogue", 1, 0);
            assertThat(ask(app, "author editor")).contains("NOT_FOUND", "INTERNAL_ERROR");
            Breakers.assertCounted(app, "catalogue", 2, 1);
            assertThat(ask(app, "shelf { first }")).contains("NOT_FOUND");
            Breakers.assertCounted(app, "catalogue", 3, 1);

            assertThat(ask(app, "shelf { label }")).contains("NOT_FOUND");
            Breakers.assertCounted(app, "catalogue", 4, 1);

            assertThat(ask(app, "printer")).contains("BAD_REQUEST").doesNotContain("anyone");
            Breakers.assertCounted(app, "printer", 1, 0);
        }
    }

    @Test
    void itCountsOnAnExecutorsThread() {
        try (App app = start(Server.TOMCAT)) {
            assertThat(ask(app, "seller")).contains("NOT_FOUND");
            assertThat(ask(app, "seller"))
                    .as("refunded as it is without a breaker")
                    .contains("NOT_FOUND");
            Breakers.assertCounted(app, "blocking", 2, 0);
        }
    }

    private static App start(Server server) {
        return App.on(server, Catalogue.class, Authors.class, Editors.class, Advice.class)
                .with(Library.GRAPHQL)
                .start();
    }

    private static String ask(App app, String fields) {
        return app.post("/graphql", "{\"query\":\"{ " + fields + " }\"}").body();
    }
}
