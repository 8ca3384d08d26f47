package dev.sluice.internal.entry.limiter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.CallRejectedException;
import dev.sluice.Decision;
import dev.sluice.Limiter;
import dev.sluice.Limiters;
import dev.sluice.SluiceListener;
import dev.sluice.annotation.RateLimited;
import dev.sluice.internal.entry.method.Applications;
import dev.sluice.internal.store.TestClock;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

class LimitersTest {

    static class Search {
        @RateLimited(name = "search", key = "{#user, #topic}")
        void run(String user, String topic) {}
    }

    private final ApplicationContextRunner search = Applications.with(Search.class)
            .withPropertyValues("sluice.limits.search.rate=3/1h", "sluice.limits.search.tiers.vip.rate=9/1d");

    @Test
    void sharesQuotasWithTheAnnotation() {
        search.run(context -> {
            Limiter limiter = context.getBean(Limiters.class).get("Search");
            String key = Limiter.key("ann", "a,b");
            context.getBean(Search.class).run("ann", "a,b");
            assertThat(limiter.tryAcquire(key, 2))
                    .isEqualTo(new Decision(true, 0, Duration.ZERO, 3, 3, Duration.ofHours(1)));
            Decision refused =
                    limiter.tryAcquireAsync(key).toCompletableFuture().join();
            assertThat(refused.allowed()).isFalse();
            assertThat(refused.retryAfter()).isBetween(Duration.ofMinutes(59), Duration.ofHours(1));
            assertThat(limiter.adjust(key, -2).remaining()).isEqualTo(2);
            assertThat(limiter.adjust(key, 5).remaining()).isZero();
            assertThat(limiter.tier("vip").tryAcquire(key).remaining()).isEqualTo(8);
            limiter.reset(key);
            assertThat(limiter.peek(key).remaining()).isEqualTo(3);
            assertThat(limiter.tier("vip").peek(key).remaining()).isEqualTo(9);
        });
    }

    /** A limit with {@code notify-at} always goes through the whole pipeline. */
    @ParameterizedTest
    @ValueSource(strings = {"sliding-window", "token-bucket", "fixed-window"})
    void aPlainLimitDecidesAndReportsAsTheWholePipelineDoes(String algo) {
        TestClock clock = new TestClock();
        MeterRegistry meters = new SimpleMeterRegistry();
        List<String> heard = new ArrayList<>();
        SluiceListener listener = new SluiceListener() {
            @Override
            public void onRefusal(CallRejectedException refusal, String key) {
                heard.add(key + " " + refusal.status() + " " + refusal.retryAfter());
            }
        };
        search.withBean(Clock.class, () -> clock)
                .withBean(MeterRegistry.class, () -> meters)
                .withBean(SluiceListener.class, () -> listener)
                .withPropertyValues(
                        "sluice.limits.plain.rate=10/1s",
                        "sluice.limits.plain.algo=" + algo,
                        "sluice.limits.whole.rate=10/1s",
                        "sluice.limits.whole.algo=" + algo,
                        "sluice.limits.whole.notify-at=80%")
                .run(context -> {
                    Limiters limiters = context.getBean(Limiters.class);
                    Random random = new Random(1);
                    for (int call = 0; call < 500; call++) {
                        String key = "k" + random.nextInt(2);
                        long cost = random.nextInt(10) == 0 ? 11 : 1 + random.nextInt(3);
                        clock.advance(Duration.ofMillis(random.nextInt(100)));
                        heard.clear();

                        Decision plain = limiters.get("plain").tryAcquire(key, cost);

                        assertThat(plain).isEqualTo(limiters.get("whole").tryAcquire(key, cost));
                        String refusal = key + " 429 " + plain.retryAfter();
                        assertThat(heard).isEqualTo(plain.allowed() ? List.of() : List.of(refusal, refusal));
                    }
                    for (String outcome : List.of("allowed", "refused")) {
                        assertThat(calls(meters, "plain", outcome))
                                .isPositive()
                                .isEqualTo(calls(meters, "whole", outcome));
                    }
                });
    }

    private static double calls(MeterRegistry meters, String limit, String outcome) {
        return meters.get("sluice.limit.calls")
                .tags("name", limit, "outcome", outcome)
                .functionCounter()
                .count();
    }

    @Test
    void anUnknownNameShowsTheKnownOnes() {
        search.run(context -> assertThatThrownBy(
                        () -> context.getBean(Limiters.class).get("serch"))
                .hasMessageContaining("[search]"));
    }

    @Test
    void allowsEverythingWhenSluiceIsOff() {
        search.withPropertyValues("sluice.enabled=off")
                .run(context -> assertThat(context.getBean(Limiters.class)
                                .get("search")
                                .tryAcquire("k", 99)
                                .allowed())
                        .isTrue());
    }
}
