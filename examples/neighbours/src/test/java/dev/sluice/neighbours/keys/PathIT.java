package dev.sluice.neighbours.keys;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertAll;

import dev.sluice.annotation.RateLimited;
import dev.sluice.neighbours.App;
import dev.sluice.neighbours.Connection;
import dev.sluice.neighbours.Server;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Mono;

/** No spelling of a path gets a quota of its own, or escapes a condition. */
class PathIT {

    /** Tomcat 9 cannot resume an asynchronous request that has encoded dots. */
    @RestController
    static class Blocking {
        @GetMapping("/**")
        @RateLimited(name = "api", rate = "0/1h", key = "path", condition = "path == '/api/a'")
        public String get() {
            return "ok";
        }
    }

    @RestController
    static class Reactive {
        @GetMapping("/**")
        @RateLimited(name = "api", rate = "0/1h", key = "path", condition = "path == '/api/a'")
        public Mono<String> get() {
            return Mono.just("ok");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"TOMCAT", "NETTY"})
    void everySpellingIsOnePath(Server server) {
        try (App app = App.on(server, server.isServlet() ? Blocking.class : Reactive.class, RefusedKeys.class)
                .start()) {
            RefusedKeys keys = app.bean(RefusedKeys.class);
            assertAll(Stream.of(
                            "/api/a",
                            "/api/a/",
                            "/api//a",
                            "/api/./a",
                            "/api/a/.",
                            "/api/b/../a",
                            "/api/%2e/a",
                            "/api/b/%2E%2e/%61",
                            "/api;v=1/a;w=2",
                            "/api/b/..;v=1/a",
                            "/api/;v=1/a/;w=2")
                    .map(path -> () ->
                            assertThat(keys.of(status(app, path))).as(path).isEqualTo("/api/a")));
            assertThat(status(app, "/api/a/b")).isEqualTo(200);

            // Spring gives this request to a handler of /api/**, without resolving the dots.
            Changes.apply(app, Map.of("sluice.limits.api.condition", "path.startsWith('/api/')"));
            assertThat(keys.of(status(app, "/api/../b"))).isEqualTo("/b");
            assertThat(keys.of(status(app, "/api/"))).isEqualTo("/api");
            assertThat(keys.of(status(app, "/api/a+b%20c/..d"))).isEqualTo("/api/a+b c/..d");
            assertThat(status(app, "/b/")).isEqualTo(200);
        }
    }

    private static int status(App app, String path) {
        try (Connection connection = app.connect("GET " + path + " HTTP/1.1\nHost: localhost\n\n")) {
            return connection.status();
        }
    }
}
