package dev.sluice.neighbours.paths;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.neighbours.App;
import dev.sluice.neighbours.Connection;
import dev.sluice.neighbours.Library;
import dev.sluice.neighbours.Server;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.List;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.boot.web.servlet.ServletRegistrationBean;
import org.springframework.context.annotation.Bean;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

/**
 * No spelling of a path gets round its limit or into an exclusion. These applications answer 200 to any path, and have
 * no Spring Security, whose firewall would refuse most spellings by itself.
 */
class SpellingsIT {

    private static final String[] RULES = {
        "sluice.limits.api.rate=0/1h",
        "sluice.limits.api.paths=/api/**, !/api/health, !/api/public/**, /login",
        "sluice.limits.users.rate=1/1h",
        "sluice.limits.users.key=user ?: claim['sub'] ?: ip",
        "sluice.limits.users.condition=!hasRole('ADMIN')",
        "sluice.limits.users.paths=/users/*",
        "sluice.limits.strangers.rate=1/1h",
        "sluice.limits.strangers.refund-if=user != null",
        "sluice.limits.strangers.paths=/strangers/*"
    };

    private static final List<String> FREE = List.of("/other", "/apis", "/login/help", "/api/health", "/api/public/a");

    private static final List<String> REFUSED = List.of(
            "/api",
            "/api/",
            "/api/a?/api/health",
            "/API/a",
            "/%61pi/a",
            "/api;v=1/a",
            "/./api/a",
            "/other/../api/a",
            "/login",
            "/login/",
            "/login;jsessionid=1",
            "/l%6Fgin",
            "/api/HEALTH",
            "/api/health/a",
            "/api/health/../a",
            "/api/public/../a",
            "/api/a/../health",
            "/api/a/../public/a");

    /** Some servers answer these with 400 before the application sees them. */
    private static final List<String> REFUSED_OR_MALFORMED = List.of(
            "//api/a",
            "/api//a",
            "/;/api/a",
            "/api%2Fa",
            "/api%5Ca",
            "/api\\a",
            "/%2e/api/a",
            "/other/%2e%2e/api/a",
            "/other/..;/api/a",
            "/login//",
            "/login/.",
            "/login#a",
            "/api/a;%2F..%2Fhealth",
            "/api/a%2F..%2Fhealth",
            "/api/public/%2e%2e/a",
            "/api/public/..;/a",
            "/api/public/..%2Fa",
            "/api/public/..%5Ca",
            "/api/public//../a",
            "/api/health%00",
            "/api/%zz");

    /** Ways to write the context path, "/shop". A server that does not take one for it answers 400 or 404 itself. */
    private static final List<String> CONTEXTS = List.of(
            "/shop;v=1",
            "/sh%6Fp",
            "/./shop",
            "//shop",
            "/other/../shop",
            "/shop/../shop",
            "/shop/%2e%2e/shop",
            "/shops/../shop",
            "http://127.0.0.1/shop");

    @RestController
    static class Anything {
        @RequestMapping("/**")
        String any() {
            return "ok";
        }
    }

    /** The server picks a servlet by the path as it has resolved it, which is not always as Spring reads it. */
    static class PlainServlet {
        @Bean
        ServletRegistrationBean<HttpServlet> plain() {
            return new ServletRegistrationBean<>(
                    new HttpServlet() {
                        @Override
                        protected void service(HttpServletRequest request, HttpServletResponse response) {
                            response.setStatus(200);
                        }
                    },
                    "/api/*");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"TOMCAT", "JETTY"})
    void onAServletContainerWithAContextPath(Server server) {
        try (App app = App.on(server, Anything.class, PlainServlet.class)
                .properties(RULES)
                .properties("server.servlet.context-path=/shop")
                .start()) {
            check(app, "/shop");
            SoftAssertions.assertSoftly(softly ->
                    CONTEXTS.forEach(context -> softly.assertThat(status(app, context + "/api/a"))
                            .as(context)
                            .isIn(429, 400, 404)));
        }
    }

    @Test
    void onWebFluxWithABasePath() {
        try (App app = App.on(Server.NETTY, Anything.class)
                .properties(RULES)
                .properties("spring.webflux.base-path=/shop")
                .start()) {
            check(app, "/shop");
        }
    }

    @Test
    void onTheGateway() {
        try (App app = App.on(Server.NETTY)
                .with(Library.GATEWAY)
                .properties(RULES)
                .properties(
                        App.GATEWAY + ".routes[0].id=anything",
                        App.GATEWAY + ".routes[0].uri=no://op",
                        App.GATEWAY + ".routes[0].predicates[0]=Path=/**")
                .start()) {
            check(app, "");
        }
    }

    private static void check(App app, String context) {
        SoftAssertions.assertSoftly(softly -> {
            FREE.forEach(path ->
                    softly.assertThat(status(app, context + path)).as(path).isEqualTo(200));
            REFUSED.forEach(path ->
                    softly.assertThat(status(app, context + path)).as(path).isEqualTo(429));
            REFUSED_OR_MALFORMED.forEach(path ->
                    softly.assertThat(status(app, context + path)).as(path).isIn(429, 400));
            softly.assertThat(status(app, "http://127.0.0.1" + context + "/api/a"))
                    .as("a whole URL")
                    .isEqualTo(429);
        });
        assertThat(app.statuses(2, context + "/users/a")).containsExactly(200, 429);
        assertThat(app.statuses(2, context + "/strangers/a")).containsExactly(200, 429);
    }

    private static int status(App app, String target) {
        try (Connection connection = app.connect("GET " + target + " HTTP/1.1\nHost: 127.0.0.1\n\n")) {
            return connection.status();
        }
    }
}
