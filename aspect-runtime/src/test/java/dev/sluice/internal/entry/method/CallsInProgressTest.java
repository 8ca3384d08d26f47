package dev.sluice.internal.entry.method;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.Limiter;
import dev.sluice.Limiters;
import dev.sluice.RateLimitExceededException;
import dev.sluice.annotation.RateLimited;
import dev.sluice.internal.store.TestClock;
import dev.sluice.internal.store.memory.MemoryStore;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

class CallsInProgressTest {

    static class Exports {
        @RateLimited(name = "exports", concurrent = 2, key = "#tenant", tier = "#tenant")
        Mono<String> export(String tenant, Mono<String> work) {
            return work;
        }

        @RateLimited(name = "exports", key = "#tenant")
        CompletableFuture<String> later(String tenant, CompletableFuture<String> work) {
            return work;
        }

        @RateLimited(name = "exports", key = "#tenant")
        @RateLimited(name = "daily", rate = "3/1d")
        Mono<String> stacked(String tenant, Mono<String> work) {
            return work;
        }
    }

    private final TestClock clock = new TestClock();
    private final ApplicationContextRunner exports =
            Applications.with(Exports.class).withBean(Clock.class, () -> clock);

    /** How many of so many calls start, and stay in progress. */
    private static long started(int calls, Supplier<Mono<String>> call) {
        return IntStream.range(0, calls)
                .filter(i -> !call.get().toFuture().isDone())
                .count();
    }

    @Test
    void aSlotIsHeldHoweverLongTheCallTakesAndIsFreedByEveryEnding() {
        exports.run(context -> {
            Exports bean = context.getBean(Exports.class);
            CompletableFuture<String> work = new CompletableFuture<>();
            var unused = bean.later("ann", work);
            Disposable cancelled = bean.export("ann", Mono.never()).subscribe();
            clock.advance(Duration.ofDays(2));
            assertThatThrownBy(bean.export("ann", Mono.just("x"))::block)
                    .isInstanceOfSatisfying(
                            RateLimitExceededException.class,
                            e -> assertThat(e.retryAfter()).hasSeconds(1));
            assertThat(bean.export("bob", Mono.just("x")).block()).isEqualTo("x");
            cancelled.dispose();
            assertThatThrownBy(bean.export("ann", Mono.error(new IllegalStateException()))::block)
                    .isInstanceOf(IllegalStateException.class);
            assertThat(context.getBean(MemoryStore.class).size()).isOne();
            work.complete("done");
            assertThat(context.getBean(MemoryStore.class).size()).isZero();
            assertThat(started(5, () -> bean.export("ann", Mono.never()))).isEqualTo(2);
        });
    }

    @Test
    void slotsAndPermitsAreTakenAllOrNone() {
        exports.run(context -> {
            Exports bean = context.getBean(Exports.class);
            assertThat(started(5, () -> bean.stacked("ann", Mono.never()))).isEqualTo(2);
            assertThat(started(5, () -> bean.stacked("bob", Mono.never()))).isEqualTo(1);
            assertThat(started(5, () -> bean.export("bob", Mono.never()))).isEqualTo(1);
        });
    }

    @ParameterizedTest
    @CsvSource({
        "concurrent=4, 4",
        "concurrent=0, 0",
        "concurrent=unlimited, 9",
        "rate=unlimited, 9",
        "rate=1/h, 1",
        "rate=5/h, 2"
    })
    void aTierHasItsOwnNumberOrTheLimits(String setting, int expected) {
        exports.withPropertyValues("sluice.limits.exports.tiers.pro." + setting)
                .run(context -> assertThat(
                                started(9, () -> context.getBean(Exports.class).export("pro", Mono.never())))
                        .isEqualTo(expected));
    }

    @Test
    void aTierThatSetsOnlyConcurrentKeepsTheBurst() {
        exports.withPropertyValues(
                        "sluice.limits.exports.rate=100/h",
                        "sluice.limits.exports.burst=3",
                        "sluice.limits.exports.tiers.pro.concurrent=5")
                .run(context -> assertThat(
                                started(9, () -> context.getBean(Exports.class).export("pro", Mono.never())))
                        .isEqualTo(3));
    }

    @Test
    void waitingCallsGetFreedSlotsInOrder() {
        exports.withPropertyValues("sluice.limits.exports.max-wait=20s", "sluice.limits.exports.concurrent=1")
                .run(context -> {
                    Exports bean = context.getBean(Exports.class);
                    Disposable first = bean.export("ann", Mono.never()).subscribe();
                    List<Integer> ran = new CopyOnWriteArrayList<>();
                    var all = Flux.range(0, 4)
                            .flatMap(i -> bean.export("ann", Mono.fromRunnable(() -> ran.add(i))))
                            .then()
                            .toFuture();
                    assertThat(ran).isEmpty();
                    first.dispose();
                    all.join();
                    assertThat(ran).containsExactly(0, 1, 2, 3);
                });
    }

    @Test
    void aLimiterAppliesOnlyTheRateAndRefusesALimitWithoutOne() {
        exports.run(context -> assertThatThrownBy(
                        () -> context.getBean(Limiters.class).get("exports"))
                .hasMessageContaining("a Limiter cannot see a call end"));
        exports.withPropertyValues("sluice.limits.exports.rate=5/h").run(context -> {
            Limiter limiter = context.getBean(Limiters.class).get("exports");
            assertThat(IntStream.range(0, 9)
                            .filter(i -> limiter.tryAcquire("ann").allowed()))
                    .hasSize(5);
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"burst=5", "block-for=1h", "cost=2", "notify-at=80", "refund-if=true"})
    void whatNeedsARateStopsStartUpWithoutOne(String setting) {
        exports.withPropertyValues("sluice.limits.exports." + setting)
                .run(context -> assertThat(context).getFailure().hasStackTraceContaining("it needs a rate"));
    }
}
