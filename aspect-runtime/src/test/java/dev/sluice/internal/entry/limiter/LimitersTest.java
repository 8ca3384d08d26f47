package dev.sluice.internal.entry.limiter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.Decision;
import dev.sluice.Limiter;
import dev.sluice.Limiters;
import dev.sluice.annotation.RateLimited;
import dev.sluice.internal.entry.method.Applications;
import java.time.Duration;
import org.junit.jupiter.api.Test;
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
