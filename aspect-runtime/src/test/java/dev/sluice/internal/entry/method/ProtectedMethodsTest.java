package dev.sluice.internal.entry.method;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.CircuitOpenException;
import dev.sluice.annotation.CircuitProtected;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionException;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.core.env.Environment;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.client.HttpClientErrorException;
import org.springframework.web.client.HttpServerErrorException;
import org.springframework.web.reactive.function.client.WebClientResponseException;
import org.springframework.web.server.ResponseStatusException;
import reactor.core.publisher.Mono;

class ProtectedMethodsTest {

    @ResponseStatus(HttpStatus.CONFLICT)
    static class Conflict extends RuntimeException {}

    static class Backend {
        private final Environment injected;

        Backend(Environment injected) {
            this.injected = injected;
        }

        @CircuitProtected(consecutiveFailures = 2, openFor = "1h")
        Object bare(Callable<?> answer) throws Exception {
            return answer.call();
        }

        @CircuitProtected(failureRate = 50, window = "4", openFor = "1h")
        Object byRate(Callable<?> answer) throws Exception {
            return answer.call();
        }

        @CircuitProtected(consecutiveFailures = 2, openFor = "1h", fallback = "busy")
        Object covered(Callable<?> answer) throws Exception {
            return answer.call();
        }

        @CircuitProtected(consecutiveFailures = 2, openFor = "1h", fallback = "later")
        Mono<String> reactive(Mono<String> answer) {
            return answer;
        }

        @SuppressWarnings("UnusedMethod")
        private String busy(Throwable cause) throws IOException {
            if (cause instanceof ArithmeticException) {
                throw new IOException("from the fallback");
            }
            return injected.getProperty("word") + " " + cause.getClass().getSimpleName();
        }

        Mono<String> later(Mono<String> answer, CircuitOpenException cause) {
            return Mono.just("later");
        }
    }

    private final ApplicationContextRunner backend =
            Applications.with(Backend.class).withPropertyValues("word=busy");

    static Stream<Arguments> outcomes() {
        HttpHeaders refused = new HttpHeaders();
        refused.set("Sluice-Refused", "?1");
        return Stream.of(
                Arguments.of(new IOException(), true),
                Arguments.of(new ResponseStatusException(HttpStatus.BAD_GATEWAY), true),
                Arguments.of(new HttpServerErrorException(HttpStatus.SERVICE_UNAVAILABLE), true),
                Arguments.of(ResponseEntity.status(500).build(), true),
                Arguments.of(ResponseEntity.status(404).build(), false),
                Arguments.of(ResponseEntity.status(503).headers(refused).build(), false),
                Arguments.of(WebClientResponseException.create(503, "", refused, new byte[0], null), false),
                Arguments.of(new ResponseStatusException(HttpStatus.NOT_FOUND), false),
                Arguments.of(new HttpClientErrorException(HttpStatus.BAD_REQUEST), false),
                Arguments.of(new Conflict(), false),
                Arguments.of(new CompletionException(new Conflict()), false),
                Arguments.of(new CircuitOpenException("inner", Duration.ZERO), false));
    }

    @ParameterizedTest
    @MethodSource("outcomes")
    void countsOnlyFailuresAndPassesEveryOutcomeOnUnchanged(Object outcome, boolean isFailure) {
        backend.run(context -> {
            Backend bean = context.getBean(Backend.class);
            for (int i = 0; i < 2; i++) {
                assertThat(attempt(() -> bean.bare(giving(outcome)))).isSameAs(outcome);
            }
            assertThat(attempt(() -> bean.bare(() -> "ok")))
                    .isInstanceOf(isFailure ? CircuitOpenException.class : String.class);
        });
    }

    @Test
    void opensAtAFailureRate() {
        backend.run(context -> {
            Backend bean = context.getBean(Backend.class);
            for (Object outcome : List.of(new IOException(), "ok", new IOException(), "ok")) {
                assertThat(attempt(() -> bean.byRate(giving(outcome)))).isSameAs(outcome);
            }
            assertThat(attempt(() -> bean.byRate(() -> "ok"))).isInstanceOf(CircuitOpenException.class);
        });
    }

    @Test
    void aPrivateFallbackAnswersFailuresAndRefusals() {
        backend.run(context -> {
            Backend bean = context.getBean(Backend.class);
            assertThat(attempt(() -> bean.covered(giving(new Conflict())))).isInstanceOf(Conflict.class);
            assertThat(bean.covered(giving(ResponseEntity.status(500).build())))
                    .isEqualTo("busy FailedResponseException");
            assertThatThrownBy(() -> bean.covered(giving(new ArithmeticException())))
                    .isExactlyInstanceOf(IOException.class)
                    .hasMessage("from the fallback");
            assertThat(bean.covered(() -> "ok")).isEqualTo("busy CircuitOpenException");
        });
    }

    @Test
    void aMonosErrorsCountAndItsCancellationsDoNot() {
        backend.run(context -> {
            Backend bean = context.getBean(Backend.class);
            IntStream.range(0, 3)
                    .forEach(i -> bean.reactive(Mono.never()).subscribe().dispose());
            for (int i = 0; i < 2; i++) {
                assertThatThrownBy(bean.reactive(Mono.error(new IllegalStateException()))::block)
                        .isInstanceOf(IllegalStateException.class);
            }
            assertThat(bean.reactive(Mono.just("ok")).block()).isEqualTo("later");
        });
    }

    private static Callable<?> giving(Object outcome) {
        return () -> {
            if (outcome instanceof Exception exception) {
                throw exception;
            }
            return outcome;
        };
    }

    private static Object attempt(Callable<?> call) {
        try {
            return call.call();
        } catch (Exception e) {
            return e;
        }
    }
}
