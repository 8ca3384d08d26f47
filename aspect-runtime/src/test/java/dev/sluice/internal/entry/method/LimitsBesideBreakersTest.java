package dev.sluice.internal.entry.method;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.CapacityExceededException;
import dev.sluice.CircuitOpenException;
import dev.sluice.annotation.CircuitProtected;
import dev.sluice.annotation.RateLimited;
import dev.sluice.internal.engine.breaker.Breaker;
import dev.sluice.internal.engine.breaker.BreakerRegistry;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Mono;

/** A 503 costs its caller nothing. */
class LimitsBesideBreakersTest {
    static class Backend {
        @RateLimited(name = "daily", rate = "5/day", blockFor = "1h")
        @CircuitProtected(name = "plain", maxConcurrent = 1)
        Mono<String> plain(Mono<String> answer) {
            return answer;
        }

        @RateLimited(name = "daily")
        @CircuitProtected(name = "choosy", fallback = "afterIoError")
        Mono<String> choosy(Mono<String> answer) {
            return answer;
        }

        @RateLimited(name = "daily")
        @CircuitProtected(name = "covered", fallback = "afterAnything")
        Mono<String> covered(Mono<String> answer) {
            return answer;
        }

        Mono<String> afterIoError(IOException cause) {
            return Mono.just("fallback");
        }

        Mono<String> afterAnything() {
            return Mono.just("fallback");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"sliding-window", "token-bucket", "fixed-window"})
    void anOpenBreakerChargesOnlyTheCallsThatItsFallbackAnswers(String algorithm) {
        Applications.with(Backend.class)
                .withPropertyValues("sluice.limits.daily.algo=" + algorithm)
                .run(context -> {
                    Backend backend = context.getBean(Backend.class);
                    context.getBean(BreakerRegistry.class).all().forEach(Breaker::forceOpen);
                    for (int i = 0; i < 9; i++) {
                        assertThatThrownBy(backend.plain(Mono.empty())::block).isInstanceOf(CircuitOpenException.class);
                        assertThatThrownBy(backend.choosy(Mono.empty())::block)
                                .isInstanceOf(CircuitOpenException.class);
                    }
                    assertThat(Applications.passed(9, backend.covered(Mono.empty())::block))
                            .isEqualTo(5);
                });
    }

    @Test
    void aFullCapChargesNothingAndStartsNoBlock() {
        Applications.with(Backend.class).run(context -> {
            Backend backend = context.getBean(Backend.class);
            Applications.passed(3, backend.plain(Mono.empty())::block);
            var running = backend.plain(Mono.never()).subscribe();
            for (int i = 0; i < 9; i++) {
                assertThatThrownBy(backend.plain(Mono.empty())::block).isInstanceOf(CapacityExceededException.class);
            }
            running.dispose();
            assertThat(Applications.passed(9, backend.plain(Mono.empty())::block))
                    .isOne();
        });
    }
}
