package dev.sluice.neighbours.beans;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.Limiter;
import dev.sluice.Limiters;
import dev.sluice.annotation.CircuitProtected;
import dev.sluice.annotation.RateLimited;
import dev.sluice.neighbours.App;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.slf4j.MDC;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.security.core.context.SecurityContextImpl;
import reactor.core.publisher.Mono;

/** The MDC and the security context survive each change of thread that Sluice makes. */
class ThreadContextIT {

    static class Backend {
        @CircuitProtected(timeout = "20ms", fallback = "futureContext")
        public CompletableFuture<String> hangingFuture() {
            return new CompletableFuture<>();
        }

        @CircuitProtected(timeout = "20ms", fallback = "monoContext")
        public Mono<String> hangingMono() {
            return Mono.never();
        }

        @RateLimited(rate = "1/100ms", maxWait = "5s")
        public CompletableFuture<String> waitingFuture() {
            return futureContext();
        }

        @RateLimited(rate = "1/100ms", maxWait = "5s")
        public Mono<String> waitingMono() {
            return monoContext();
        }

        @CircuitProtected(fallback = "futureContext")
        public CompletableFuture<String> shared(CompletableFuture<String> work) {
            return work;
        }

        CompletableFuture<String> futureContext() {
            return CompletableFuture.completedFuture(context());
        }

        Mono<String> monoContext() {
            return Mono.just(context());
        }
    }

    private static final App app = App.withoutServer(Backend.class)
            .properties("sluice.limits.code.rate=1/100ms", "sluice.limits.code.max-wait=5s")
            .start();

    static Stream<Named<Supplier<String>>> calls() {
        Backend backend = app.bean(Backend.class);
        Limiter limiter = app.bean(Limiters.class).get("code");
        return Stream.of(
                Named.of("a future's timeout", () -> backend.hangingFuture().join()),
                Named.of("a Mono's timeout", () -> backend.hangingMono().block()),
                Named.of("a future's wait", () -> backend.waitingFuture().join()),
                Named.of("a Mono's wait", () -> backend.waitingMono().block()),
                Named.of(
                        "a limiter's wait",
                        () -> limiter.tryAcquireAsync("key")
                                .thenApply(decision -> context())
                                .toCompletableFuture()
                                .join()));
    }

    @ParameterizedTest
    @MethodSource("calls")
    void eachCallHasItsOwnContextAndLeavesNoneBehind(Supplier<String> call) {
        for (String user : List.of("ann", "bob")) {
            MDC.put("order", user + "'s");
            SecurityContextHolder.getContext().setAuthentication(new TestingAuthenticationToken(user, "secret"));
            assertThat(call.get()).isEqualTo(user + "'s " + user);
        }
        forget();
        assertThat(call.get()).isEqualTo("null nobody");
    }

    @Test
    void aFallbackHasNothingOfTheCallerWhoseThreadRunsIt() {
        CompletableFuture<String> work = new CompletableFuture<>();
        CompletableFuture<String> anonymous = app.bean(Backend.class).shared(work);

        MDC.put("order", "bob's");
        SecurityContextHolder.setContext(new SecurityContextImpl(new TestingAuthenticationToken("bob", "secret")));
        work.completeExceptionally(new IllegalStateException("down"));

        assertThat(anonymous.join()).isEqualTo("null nobody");
        assertThat(context()).isEqualTo("bob's bob");
    }

    @AfterEach
    void forget() {
        MDC.clear();
        SecurityContextHolder.clearContext();
    }

    private static String context() {
        Authentication who = SecurityContextHolder.getContext().getAuthentication();
        return MDC.get("order") + " " + (who == null ? "nobody" : who.getName());
    }

    @AfterAll
    static void stop() {
        app.close();
    }
}
