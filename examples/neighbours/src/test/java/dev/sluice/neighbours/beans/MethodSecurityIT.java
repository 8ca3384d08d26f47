package dev.sluice.neighbours.beans;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.CallTimeoutException;
import dev.sluice.annotation.CircuitProtected;
import dev.sluice.annotation.RateLimited;
import dev.sluice.neighbours.App;
import dev.sluice.neighbours.Library;
import dev.sluice.neighbours.Server;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.context.annotation.Bean;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.security.access.AccessDeniedException;
import org.springframework.security.access.prepost.PostAuthorize;
import org.springframework.security.access.prepost.PreAuthorize;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.concurrent.DelegatingSecurityContextExecutor;
import org.springframework.security.config.annotation.method.configuration.EnableGlobalMethodSecurity;
import org.springframework.security.config.annotation.method.configuration.EnableMethodSecurity;
import org.springframework.security.core.context.SecurityContextImpl;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.core.userdetails.UserDetailsService;
import org.springframework.security.provisioning.InMemoryUserDetailsManager;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** No fallback answers a user whom method security refuses, and such a user is not charged. */
class MethodSecurityIT {

    @RestController
    static class Reports {
        @GetMapping("/report")
        @PreAuthorize("hasRole('ADMIN')")
        @RateLimited(rate = "2/1h", fallback = "cached")
        public String report() {
            return "fresh";
        }

        String cached() {
            return "cached";
        }

        @GetMapping("/public")
        @RateLimited(rate = "0/1h", fallback = "forAdmins")
        public String open() {
            return "public";
        }

        @PreAuthorize("hasRole('ADMIN')")
        public String forAdmins() {
            return "for admins";
        }
    }

    static class Users {
        @Bean
        UserDetailsService users() {
            return new InMemoryUserDetailsManager(
                    User.withUsername("admin")
                            .password("{noop}x")
                            .roles("ADMIN")
                            .build(),
                    User.withUsername("guest")
                            .password("{noop}x")
                            .roles("GUEST")
                            .build());
        }
    }

    @SuppressWarnings({"deprecation", "removal"}) // Many applications still have it.
    @EnableGlobalMethodSecurity(prePostEnabled = true)
    static class Global {}

    @EnableMethodSecurity
    static class Current {}

    @ParameterizedTest
    @MethodSource("modes")
    void aRefusedUserGetsNoFallbackAndUsesNoQuota(Class<?> security) {
        try (App app = App.on(Server.TOMCAT, Reports.class, Users.class, security)
                .with(Library.SECURITY)
                .start()) {
            assertThat(app.statuses(4, "/report", basic("guest"))).containsOnly(403);
            assertThat(Stream.generate(() -> app.get("/report", basic("admin")).body())
                            .limit(3))
                    .containsExactly("fresh", "fresh", "cached");
            assertThat(app.statuses(2, "/report", basic("guest"))).containsOnly(403);

            assertThat(app.get("/public", basic("guest")).statusCode()).isEqualTo(403);
            assertThat(app.get("/public", basic("admin")).body()).isEqualTo("for admins");
        }
    }

    @EnableAsync
    static class Documents {
        @Async
        @PostAuthorize("false")
        @RateLimited(rate = "10/1h")
        public CompletableFuture<String> secret() {
            return CompletableFuture.completedFuture("secret");
        }
    }

    @Test
    void anAsyncResultStillPassesThroughSecurity() {
        try (App app = App.withoutServer(Documents.class, Current.class).start()) {
            assertThatThrownBy(app.bean(Documents.class).secret()::join)
                    .hasStackTraceContaining("org.springframework.security");
        }
    }

    @EnableAsync
    static class Exports {
        @Async
        @PreAuthorize("permitAll()")
        @CircuitProtected(timeout = "20ms")
        public CompletableFuture<String> export(CompletableFuture<String> until) {
            return CompletableFuture.completedFuture(until.join());
        }

        @Async
        @PostAuthorize("false")
        @CircuitProtected(timeout = "20ms", fallback = "cached")
        public CompletableFuture<String> secret(CompletableFuture<String> until) {
            return CompletableFuture.completedFuture(until.join());
        }

        CompletableFuture<String> cached(CompletableFuture<String> until) {
            until.completeAsync(() -> "secret");
            return CompletableFuture.completedFuture("cached secret");
        }

        /** Each task runs as a user, as it would behind a request. */
        @Bean
        static Executor taskExecutor() {
            return new DelegatingSecurityContextExecutor(
                    new SimpleAsyncTaskExecutor(),
                    new SecurityContextImpl(new TestingAuthenticationToken("ann", "", "ROLE_GUEST")));
        }
    }

    @ParameterizedTest
    @MethodSource("modes")
    void anAsyncTimeoutAnswersAtOnceButItsFallbackPassesThroughSecurity(Class<?> security) {
        CompletableFuture<String> until = new CompletableFuture<>();
        try (App app = App.withoutServer(Exports.class, security).start()) {
            Exports exports = app.bean(Exports.class);

            assertThatThrownBy(() -> exports.export(until).get(5, SECONDS))
                    .hasCauseInstanceOf(CallTimeoutException.class);
            assertThatThrownBy(() -> exports.secret(until).get(5, SECONDS))
                    .hasCauseInstanceOf(AccessDeniedException.class);
        } finally {
            until.complete("done");
        }
    }

    static List<Class<?>> modes() {
        return List.of(Global.class, Current.class);
    }

    private static String[] basic(String user) {
        return new String[] {
            "Authorization", "Basic " + Base64.getEncoder().encodeToString((user + ":x").getBytes(UTF_8))
        };
    }
}
