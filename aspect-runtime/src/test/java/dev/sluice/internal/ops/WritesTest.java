package dev.sluice.internal.ops;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.Limiter;
import dev.sluice.Limiters;
import dev.sluice.annotation.RateLimited;
import dev.sluice.internal.entry.method.Applications;
import dev.sluice.internal.ops.actuator.SluiceEndpoint;
import dev.sluice.internal.store.TestClock;
import java.security.Principal;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.actuate.endpoint.SecurityContext;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.cloud.context.environment.EnvironmentChangeEvent;
import org.springframework.context.ConfigurableApplicationContext;

/** Operators' writes beside tiers, blocks and addresses: each acts and keeps the usage, or is refused. */
class WritesTest {
    private static final SecurityContext ADMIN = new SecurityContext() {
        @Override
        public Principal getPrincipal() {
            return () -> "admin";
        }

        @Override
        public boolean isUserInRole(String role) {
            return true;
        }
    };

    private final TestClock clock = new TestClock();
    private ConfigurableApplicationContext context;

    static class Site {
        @RateLimited(name = "visits", rate = "1/1h", key = "ip")
        public void visit() {}

        @RateLimited(name = "pages", rate = "1/1h", key = "{ip, path}")
        public void page() {}
    }

    @Test
    void aVipsBucketLosesNothingToACallWithoutTheTier() {
        with(
                api -> {
                    assertThat(passed(api.tier("vip"), 1100)).isEqualTo(1000);
                    api.adjust("k", 1);
                    assertThat(passed(api, 1) + passed(api.tier("vip"), 1100)).isZero();
                },
                "algo=token-bucket",
                "rate=100/1h",
                "tiers.vip.rate=1000/1h");
    }

    @Test
    void aBriefOverrideOfADailyBucketGivesOnlyWhatItRefills() {
        with(
                api -> {
                    api.tryAcquire("k", 1000);
                    write("override-limit", "api", null, "1/s");
                    long passed = 0;
                    for (int second = 0; second < 3; second++) {
                        passed += passed(api, 5);
                        clock.advance(Duration.ofSeconds(1));
                    }
                    write("restore-limit", "api", null, null);
                    clock.advance(Duration.ofHours(1));
                    assertThat(passed + passed(api, 1000))
                            .as("41 in the hour, and up to 3")
                            .isBetween(41L, 44L);
                },
                "algo=token-bucket",
                "rate=1000/day");
    }

    @ParameterizedTest
    @ValueSource(strings = {"rate=1/1h", "algo=token-bucket", "algo=fixed-window"})
    void aBlockHoldsThroughAChangeOfSettings(String change) {
        with(
                api -> {
                    assertThat(passed(api, 9)).isEqualTo(5);
                    TestPropertyValues.of("sluice.limits.api." + change).applyTo(context);
                    context.publishEvent(new EnvironmentChangeEvent(Set.of("sluice")));
                    assertThat(api.tryAcquire("k").retryAfter()).hasHours(1);
                    assertThat(api.tier("9/1d").tryAcquire("k").retryAfter()).hasHours(1);
                    write("reset-key", "api", "k", null);
                    assertThat(passed(api, 1)).isOne();
                },
                "rate=5/15m",
                "block-for=1h");
    }

    @Test
    void aWindowsOverrideWithAnotherPeriodIsRefusedWithOneThatWorks() {
        with(
                api -> {
                    passed(api, 5);
                    assertThat(write("override-limit", "api", null, "24/1h"))
                            .startsWith("400")
                            .contains("write 6/15m");
                    assertThat(write("override-limit", "api", null, "6/15m")).startsWith("200");
                    assertThat(passed(api, 9)).isOne();
                },
                "rate=5/15m");
    }

    @ParameterizedTest
    @ValueSource(strings = {"sliding-window", "fixed-window"})
    void anOverrideOfAYearKeepsItsUsage(String algorithm) {
        with(
                api -> {
                    passed(api, 10);
                    write("override-limit", "api", null, "12/1y");
                    assertThat(passed(api, 20)).isEqualTo(2);
                },
                "rate=10/1y",
                "algo=" + algorithm);
    }

    @Test
    void onlyAnOverrideBelowThePlainRateChangesTiersAndTheReplySaysWhich() {
        with(
                api -> {
                    Supplier<Stream<Long>> left = () -> Stream.of("free", "pro", "yearly")
                            .map(tier -> api.tier(tier).peek("k").remaining());
                    api.tier("yearly").tryAcquire("k", 10);
                    assertThat(write("override-limit", "api", null, "20/month")).doesNotContain("tiers");
                    assertThat(left.get()).containsExactly(20L, 50L, 990L);
                    assertThat(write("override-limit", "api", null, "5/month"))
                            .contains("its tiers pro to 5/1mo, yearly to 60/1y");
                    assertThat(left.get()).containsExactly(5L, 5L, 50L);
                },
                "rate=10/month",
                "tiers.pro.rate=50/month",
                "tiers.yearly.rate=1000/1y");
    }

    @Test
    void aBrakeHoldsATierWhosePeriodIsTooShortForIt() {
        with(
                api -> {
                    write("override-limit", "api", null, "2/1h");
                    assertThat(passed(api.tier("5/s"), 9)).isEqualTo(2);
                    clock.advance(Duration.ofMinutes(59));
                    assertThat(passed(api.tier("5/s"), 9)).isZero();
                },
                "rate=10/1h");
    }

    @ParameterizedTest
    @ValueSource(strings = {"sliding-window", "token-bucket"})
    void anAdjustmentCountsWhileAnOverrideStopsEveryCall(String algorithm) {
        with(
                api -> {
                    write("override-limit", "api", null, "0/s");
                    api.adjust("k", 3);
                    write("restore-limit", "api", null, null);
                    assertThat(passed(api, 20)).isEqualTo(7);
                },
                "rate=10/1h",
                "algo=" + algorithm);
    }

    @Test
    void aResetCoversATierThatIsARateWithAnotherPeriod() {
        with(
                api -> {
                    assertThat(passed(api.tier("3/1h"), 9)).isEqualTo(3);
                    write("reset-key", "api", "k", null);
                    assertThat(passed(api.tier("3/1h"), 9)).isEqualTo(3);
                },
                "rate=5/1m");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        visits | 2001:db8::5        | 2001:db8::/64
        visits | 2001:DB8:0::/64    | 2001:db8::/64
        visits | ::ffff:203.0.113.9 | 203.0.113.9
        pages  | 2001:db8::5,/a     | 2001:db8::/64,/a
        """)
    void anAddressIsWrittenAsCallsHaveIt(String limit, String typed, String key) {
        with(
                api -> {
                    assertThat(write("override-key", limit, typed, "7/1h")).startsWith("200");
                    assertThat(context.getBean(Limiters.class)
                                    .get(limit)
                                    .peek(key)
                                    .remaining())
                            .isEqualTo(7);
                },
                "rate=5/1m");
    }

    @ParameterizedTest
    @CsvSource({
        "visits, 127.0.2.0/24, many clients",
        "visits, 2001:db8::/32, many clients",
        "visits, alice, address",
        "api, '  ', only spaces"
    })
    void aKeyThatNoCallCanHaveIsRefused(String limit, String key, String cause) {
        with(
                api -> assertThat(List.of(
                                write("override-key", limit, key, "7/1h"), write("reset-key", limit, key, null)))
                        .allSatisfy(reply -> assertThat(reply).startsWith("400").contains(cause)),
                "rate=5/1h");
    }

    private void with(Consumer<Limiter> test, String... settings) {
        Applications.with(Site.class)
                .withBean(Clock.class, () -> clock)
                .withPropertyValues(Stream.of(settings)
                        .map(setting -> "sluice.limits.api." + setting)
                        .toArray(String[]::new))
                .run(started -> {
                    context = started.getSourceApplicationContext();
                    test.accept(context.getBean(Limiters.class).get("api"));
                });
    }

    private String write(String action, String name, String key, String rate) {
        var reply = context.getBean(SluiceEndpoint.class).write(ADMIN, action, name, key, null, rate, null, "1d", null);
        return reply.getStatus() + " " + reply.getBody();
    }

    private static long passed(Limiter limiter, int calls) {
        return IntStream.range(0, calls)
                .filter(i -> limiter.tryAcquire("k").allowed())
                .count();
    }
}
