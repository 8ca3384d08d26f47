package dev.sluice.internal.entry.method;

import static dev.sluice.internal.entry.method.Applications.passed;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.RateLimitExceededException;
import dev.sluice.annotation.Algorithm;
import dev.sluice.annotation.RateLimited;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

class LimitedMethodsTest {

    static class Shop {
        static final AtomicInteger RUNS = new AtomicInteger();

        @RateLimited(rate = "2/1h", key = "#user")
        void order(String user) {}

        @RateLimited(rate = "2/1h", key = "#user")
        void order(String user, int quantity) {}

        @RateLimited(rate = "2/1h", key = "#user")
        @RateLimited(rate = "3/1d")
        void stacked(String user) {}

        @RateLimited(name = "shared-name", rate = "${shop.rate:3/1h}")
        void first() {}

        @RateLimited(name = "SharedName")
        void second() {}

        @RateLimited(rate = "1/1h", key = "{#a, 'x' + #b}")
        void composite(String a, String b) {}

        @RateLimited(rate = "1/1h")
        Mono<Integer> reactive() {
            return Mono.just(RUNS.incrementAndGet());
        }

        @RateLimited(algo = Algorithm.LEAKY_BUCKET, rate = "20/s", burst = 3)
        Mono<String> paced() {
            return Mono.just("done");
        }
    }

    private final ApplicationContextRunner shop = Applications.with(Shop.class);

    @Test
    void eachKeyAndOverloadHasItsOwnQuota() {
        shop.run(context -> {
            Shop bean = context.getBean(Shop.class);
            assertThat(passed(5, () -> bean.order("ann"))).isEqualTo(2);
            assertThat(passed(5, () -> bean.order("bob"))).isEqualTo(2);
            assertThat(passed(5, () -> bean.order("ann", 1))).isEqualTo(2);
        });
    }

    @Test
    void stackedLimitsAllHoldAndARefusalChargesNone() {
        shop.run(context -> {
            Shop bean = context.getBean(Shop.class);
            assertThat(passed(5, () -> bean.stacked("ann"))).isEqualTo(2);
            assertThat(passed(5, () -> bean.stacked("bob"))).isEqualTo(1);
            assertThatThrownBy(() -> bean.stacked("ann"))
                    .isInstanceOfSatisfying(RateLimitExceededException.class, e -> {
                        assertThat(e.name()).isEqualTo("shop-stacked-2");
                        assertThat(e.violatedPolicies()).containsExactly("default", "default-2");
                        assertThat(e.retryAfter()).isBetween(Duration.ofHours(23), Duration.ofDays(1));
                        assertThat(e.getStackTrace()).isEmpty();
                    });
        });
    }

    @ParameterizedTest
    @CsvSource({
        "unrelated=1, 3",
        "shop.rate=4/1h, 4",
        "sluice.limits.shared-name.rate=5/1h, 5",
        "sluice.defaults.limit.rate=9/1h, 3",
        "sluice.enabled=false, 20"
    })
    void usesOfOneNameShareTheQuotaFromTheStrongestSource(String property, int expected) {
        shop.withPropertyValues(property).run(context -> {
            Shop bean = context.getBean(Shop.class);
            assertThat(passed(10, bean::first) + passed(10, bean::second)).isEqualTo(expected);
        });
    }

    @Test
    void compositeKeysNeverCollideAndMissingOnesShare() {
        shop.run(context -> {
            Shop bean = context.getBean(Shop.class);
            assertThat(passed(2, () -> bean.composite("a,xb", "c"))).isEqualTo(1);
            assertThat(passed(2, () -> bean.composite("a", "b,xc"))).isEqualTo(1);
            assertThat(passed(2, () -> bean.composite("a", null))).isEqualTo(1);
            assertThat(passed(2, () -> bean.composite(" ", "b"))).isZero();
        });
    }

    @Test
    void aMonoIsChargedPerSubscriptionAndARefusedBodyNeverRuns() {
        shop.run(context -> {
            Shop.RUNS.set(0);
            Mono<Integer> call = context.getBean(Shop.class).reactive();
            assertThat(Shop.RUNS).hasValue(0);
            assertThat(passed(3, call::block)).isEqualTo(1);
            assertThat(Shop.RUNS).hasValue(1);
        });
    }

    @Test
    void aLeakyBucketDelaysCallsToTheirTurns() {
        shop.run(context -> {
            Mono<String> call = context.getBean(Shop.class).paced();
            long start = System.nanoTime();
            assertThat(Flux.merge(call, call, call).collectList().block()).hasSize(3);
            assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThanOrEqualTo(Duration.ofMillis(99));
        });
    }
}
