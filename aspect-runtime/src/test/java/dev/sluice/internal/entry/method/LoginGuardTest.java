package dev.sluice.internal.entry.method;

import static dev.sluice.internal.entry.method.Applications.passed;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.CircuitOpenException;
import dev.sluice.Limiters;
import dev.sluice.RateLimitExceededException;
import dev.sluice.annotation.CircuitProtected;
import dev.sluice.annotation.RateLimited;
import dev.sluice.internal.store.TestClock;
import java.time.Clock;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.http.ResponseEntity;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

class LoginGuardTest {

    static class Logins {
        @RateLimited(name = "login", rate = "5/15m", key = "#user", refundIf = "status < 300", blockFor = "1h")
        Mono<ResponseEntity<Void>> attempt(String user, Mono<Integer> status) {
            return status.map(code -> ResponseEntity.status(code).build());
        }

        @RateLimited(rate = "2/1m", blockFor = "1h")
        void blocking() {}

        @RateLimited(rate = "1/1h", refundIf = "#exception != null or #result == #free")
        @CircuitProtected(consecutiveFailures = 1, openFor = "1h")
        int divide(int by, int free) {
            return 6 / by;
        }
    }

    private final TestClock clock = new TestClock();
    private final ApplicationContextRunner logins =
            Applications.with(Logins.class).withBean(Clock.class, () -> clock);

    @ParameterizedTest
    @ValueSource(strings = {"sliding-window", "token-bucket", "fixed-window"})
    void parallelWrongGuessesGetFiveTriesAndThenABlockThatAResetLifts(String algorithm) {
        logins.withPropertyValues("sluice.limits.login.algo=" + algorithm).run(context -> {
            Logins bean = context.getBean(Logins.class);
            assertThat(inParallel(bean, 401)).isEqualTo(5);
            clock.advance(Duration.ofMinutes(59));
            assertThatThrownBy(bean.attempt("ann", Mono.just(200))::block)
                    .isInstanceOfSatisfying(
                            RateLimitExceededException.class,
                            e -> assertThat(e.retryAfter()).hasMinutes(1));
            context.getBean(Limiters.class).get("login").reset("ann");
            assertThat(passed(20, bean.attempt("ann", Mono.just(200))::block)).isEqualTo(20);
        });
    }

    @Test
    void parallelRightOnesStartNoBlockAndCancelledOnesDo() {
        logins.run(context -> {
            Logins bean = context.getBean(Logins.class);
            assertThat(inParallel(bean, 200)).isEqualTo(5);
            assertThat(inParallel(bean, 200)).isEqualTo(5);
            IntStream.range(0, 5)
                    .forEach(i -> bean.attempt("ann", Mono.never()).subscribe().dispose());
            assertThat(context.getBean(Limiters.class).get("login").peek("ann").retryAfter())
                    .hasHours(1);
        });
    }

    @Test
    void blockForWorksByItself() {
        logins.run(context -> {
            Logins bean = context.getBean(Logins.class);
            assertThat(passed(5, bean::blocking)).isEqualTo(2);
            clock.advance(Duration.ofMinutes(59));
            assertThat(passed(5, bean::blocking)).isZero();
            clock.advance(Duration.ofMinutes(1));
            assertThat(passed(5, bean::blocking)).isEqualTo(2);
        });
    }

    @Test
    void refundsSeeTheResultAndTheExceptionAndOneCallResetsEverything() {
        logins.run(context -> {
            Logins bean = context.getBean(Logins.class);
            assertThat(passed(3, () -> bean.divide(2, 3))).isEqualTo(3);
            assertThatThrownBy(() -> bean.divide(0, 3)).isInstanceOf(ArithmeticException.class);
            assertThatThrownBy(() -> bean.divide(1, 3)).isInstanceOf(CircuitOpenException.class);
            assertThatThrownBy(() -> bean.divide(1, 3)).isInstanceOf(CircuitOpenException.class);
            for (int round = 0; round < 2; round++) {
                context.getBean(Limiters.class).resetAll();
                assertThat(passed(3, () -> bean.divide(1, 3))).isEqualTo(1);
            }
        });
    }

    /** How many of 100 calls ran, none of which is answered until all have been made. */
    private static long inParallel(Logins bean, int status) {
        CompletableFuture<Integer> answer = new CompletableFuture<>();
        var calls = Flux.range(0, 100)
                .flatMap(i -> bean.attempt("ann", Mono.fromFuture(answer)).onErrorComplete())
                .count()
                .toFuture();
        answer.complete(status);
        return calls.join();
    }
}
