package dev.sluice.internal.entry.method;

import static dev.sluice.internal.entry.method.Applications.passed;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.CallRejectedException;
import dev.sluice.Limiters;
import dev.sluice.MissingKeyException;
import dev.sluice.RateLimitExceededException;
import dev.sluice.annotation.Algorithm;
import dev.sluice.annotation.RateLimited;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

class LimitAttributesTest {

    static class Api {
        @RateLimited(name = "upload", rate = "7/1h", cost = "#size", condition = "#size != 99")
        void upload(int size) {}

        @RateLimited(name = "plans", rate = "2/1h", key = "#user", tier = "#plan")
        void tiered(String user, Object plan) {}

        @RateLimited(name = "patient", rate = "1/100ms", maxWait = "250ms")
        Mono<String> patient() {
            return Mono.just("done");
        }

        @RateLimited(name = "queue", algo = Algorithm.LEAKY_BUCKET, rate = "1/1h", burst = 100)
        Mono<String> queued() {
            return Mono.just("done");
        }

        @RateLimited(name = "keyed", rate = "1/1h", key = "'u:' + #user", fallback = "refused")
        @RateLimited(name = "overall", rate = "5/1h")
        String keyed(String user) {
            return "ok";
        }

        String refused(String user, RateLimitExceededException cause) {
            return "sorry " + user;
        }
    }

    private final ApplicationContextRunner api = Applications.with(Api.class);

    @Test
    void chargesTheCostWhereTheConditionHolds() {
        api.run(context -> {
            Api bean = context.getBean(Api.class);
            assertThat(IntStream.of(5, 5, 2, 1, 0, 99).mapToLong(size -> passed(1, () -> bean.upload(size))))
                    .containsExactly(1L, 0L, 1L, 0L, 1L, 1L);
            assertThatThrownBy(() -> bean.upload(-1)).hasMessageContaining("negative");
            assertThatThrownBy(() -> bean.upload(8))
                    .isInstanceOfSatisfying(
                            CallRejectedException.class,
                            e -> assertThat(e.retryAfter()).isEqualTo(CallRejectedException.NEVER));
        });
    }

    static Stream<Arguments> tiers() {
        return Stream.of(
                Arguments.of(null, 2),
                Arguments.of("unheard-of", 2),
                Arguments.of("VIP", 5),
                Arguments.of("staff", 9),
                Arguments.of("unlimited", 9),
                Arguments.of("3 per hour", 3),
                Arguments.of(Mono.just("vip").delayElement(Duration.ofMillis(1)), 5),
                Arguments.of(Mono.empty(), 2),
                Arguments.of(CompletableFuture.completedStage("vip"), 5));
    }

    @ParameterizedTest
    @MethodSource("tiers")
    void aTierChoosesTheRate(Object plan, int expected) {
        api.withPropertyValues(
                        "sluice.limits.plans.tiers.vip.rate=5/1h", "sluice.limits.plans.tiers.staff.rate=unlimited")
                .run(context -> assertThat(
                                passed(9, () -> context.getBean(Api.class).tiered("ann", plan)))
                        .isEqualTo(expected));
    }

    @Test
    void aFailedLookUpFailsTheCall() {
        api.run(context -> assertThatThrownBy(
                        () -> context.getBean(Api.class).tiered("ann", Mono.error(new ArithmeticException())))
                .isInstanceOf(ArithmeticException.class));
    }

    @Test
    void callsWaitUpToMaxWait() {
        api.run(context -> {
            Mono<String> call = context.getBean(Api.class).patient();
            call.block();
            List<String> answers = Flux.range(0, 20)
                    .flatMap(i -> call.onErrorReturn("refused"))
                    .collectList()
                    .block();
            assertThat(answers).contains("done", "refused");
        });
    }

    @Test
    void waitersAreCappedBeforeTheyAreChargedAndLeaveWhenCancelled() {
        api.withPropertyValues("sluice.waiting.max-calls=2").run(context -> {
            Mono<String> call = context.getBean(Api.class).queued();
            call.block();
            List<Disposable> waiting = List.of(call.subscribe(), call.subscribe());
            assertThat(passed(5, call::block)).isZero();
            assertThat(context.getBean(Limiters.class).get("queue").peek("").remaining())
                    .isEqualTo(97);
            waiting.forEach(Disposable::dispose);
            assertThat(call.toFuture()).isNotDone();
        });
    }

    @ParameterizedTest
    @CsvSource({
        "on-missing-key=shared, 'ok,sorry null'",
        "on-missing-key=Skip, 'ok,ok'",
        "shadow=on, 'ok,ok'",
        "enabled=false, 'ok,ok'"
    })
    void propertiesDecideWhatAMissingKeyOrAnExcessMeans(String property, String answers) {
        api.withPropertyValues("sluice.limits.keyed." + property).run(context -> {
            Api bean = context.getBean(Api.class);
            assertThat(bean.keyed(null) + "," + bean.keyed(null)).isEqualTo(answers);
        });
    }

    @Test
    void aMissingKeyCanBeDenied() {
        api.withPropertyValues("sluice.defaults.limit.on-missing-key=deny")
                .run(context -> assertThatThrownBy(
                                () -> context.getBean(Api.class).keyed(" "))
                        .isInstanceOf(MissingKeyException.class));
    }

    @Test
    void aShadowCountsAndLeavesOtherLimitsInForce() {
        api.withPropertyValues("sluice.limits.keyed.shadow=true").run(context -> {
            assertThat(passed(9, () -> context.getBean(Api.class).keyed("ann"))).isEqualTo(5);
            assertThat(context.getBean(Limiters.class)
                            .get("keyed")
                            .peek("u:ann")
                            .remaining())
                    .isZero();
        });
    }
}
