package dev.sluice.internal.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sluice.Limiter;
import dev.sluice.Limiters;
import dev.sluice.annotation.RateLimited;
import dev.sluice.internal.entry.method.Applications;
import dev.sluice.internal.store.SharedStore;
import dev.sluice.internal.store.Store;
import dev.sluice.internal.store.memory.SmallHeap;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.ApplicationContext;

/** An outage loses no usage and invents no punishment. Redis comes back with the data that it had. */
@Tag("slow")
class UsageInOutagesTest {
    @AutoClose
    private final RedisServer server = RedisServer.start();

    private final List<ApplicationContext> fleet = new ArrayList<>();

    static class Service {
        @RateLimited(name = "generous", rate = "2/1h")
        @RateLimited(name = "api")
        public void call() {}
    }

    @ParameterizedTest
    @ValueSource(strings = {"sliding-window", "token-bucket", "fixed-window"})
    void aDaysQuotaIsGrantedOnce(String algorithm) {
        with(
                3,
                () -> {
                    stopRedis();
                    assertThat(passed(200, "k")).containsExactly(100L, 100L, 100L);
                    api(0).adjust("k", -7);
                    startRedis();
                    assertThat(passed(200, "k")).containsExactly(7L, 0L, 0L);
                },
                "rate=300/30d",
                "algo=" + algorithm);
    }

    @Test
    void aShareStartsFromWhatTheInstanceKnewAndItsRefusalIsBrief() {
        with(
                3,
                () -> {
                    api(0).tryAcquire("k", 290);
                    stopRedis();
                    assertThat(passed(api(0), 99, "k")).isEqualTo(4);
                    assertThat(api(0).tryAcquire("k").retryAfter()).hasSeconds(5);
                    startRedis();
                    assertThat(passed(api(0), 99, "k")).isEqualTo(6);
                },
                "rate=300/30d");
    }

    @Test
    void aShareDoesNotStartFromUsageThatWasGivenBack() {
        with(
                1,
                () -> {
                    api(0).tryAcquire("k", 290);
                    api(0).adjust("k", -290);
                    stopRedis();
                    assertThat(passed(api(0), 400, "k")).isEqualTo(300);
                },
                "rate=300/30d",
                "algo=token-bucket");
    }

    @Test
    void aLoginGuardIsNotDividedAndItsBlockOutlastsTheOutage() {
        with(
                3,
                () -> {
                    stopRedis();
                    assertThat(passed(api(0), 4, "clumsy") + passed(api(0), 9, "guesser"))
                            .isEqualTo(4 + 5);
                    startRedis();
                    assertThat(api(1).tryAcquire("clumsy").allowed()).isTrue();
                    assertThat(api(1).tryAcquire("guesser").retryAfter())
                            .isBetween(Duration.ofMinutes(59), Duration.ofHours(1));
                },
                "rate=5/15m",
                "block-for=1h");
    }

    @Test
    void aResetHoldsOnEveryInstanceInTheNextOutage() {
        with(
                2,
                () -> {
                    stopRedis();
                    passed(9, "k");
                    startRedis();
                    passed(9, "k");
                    api(0).reset("k");
                    // The news takes a moment. Asking about the key would tell the other instance too.
                    long before = server.scriptCalls();
                    await().until(() -> server.scriptCalls() > before + 20);
                    stopRedis();
                    assertThat(passed(9, "k")).containsExactly(2L, 2L);
                },
                "rate=4/1h");
    }

    @Test
    void aLimitThatAllowsRefusesNothingBesideOneThatIsLocal() {
        with(
                1,
                () -> {
                    Service service = fleet.get(0).getBean(Service.class);
                    assertThat(Applications.passed(9, service::call)).isEqualTo(2);
                    stopRedis();
                    await().until(() -> Applications.passed(1, service::call) == 1);
                    assertThat(Applications.passed(9, service::call)).isEqualTo(2);
                },
                "rate=5/1h");
    }

    @Test
    void aFullRedisIsStillRead() {
        with(
                2,
                () -> {
                    passed(api(0), 9, "guesser");
                    server.cli("CONFIG", "SET", "maxmemory", "1");
                    assertThat(api(1).tryAcquire("ann").allowed()).isTrue();
                    assertThat(fleet.get(1).getBean(Store.class).details()).containsEntry("available", false);
                    assertThat(api(1).tryAcquire("guesser").retryAfter()).isGreaterThan(Duration.ofMinutes(59));
                    api(1).reset("guesser");
                    assertThat(passed(api(1), 9, "guesser")).isEqualTo(5);
                },
                "rate=5/15m",
                "block-for=1h");
    }

    @Test
    void aResetCoversAPeriodThatOnlyAnotherInstanceHasSeen() {
        with(
                2,
                () -> {
                    assertThat(passed(api(0).tier("3/1h"), 9, "k")).isEqualTo(3);
                    await().until(() -> api(1).reset("k").allowed()
                            && api(0).tier("3/1h").peek("k").remaining() == 3);
                },
                "rate=5/1m");
    }

    @Test
    void aFloodOfKeysStaysWithinItsPartOfTheHeap() throws IOException {
        server.kill();
        assertThat(SmallHeap.flood("spring.data.redis.url=" + server.url(), "sluice.redis.clock=client"))
                .isEqualTo("survived");
    }

    private void with(int instances, Runnable test, String... settings) {
        if (fleet.size() == instances) {
            await().until(() -> stores().allMatch(store -> store.instances() == instances));
            test.run();
            return;
        }
        Applications.with(Service.class)
                .withPropertyValues(
                        "spring.application.name=test",
                        "spring.data.redis.url=" + server.url(),
                        "sluice.limits.generous.on-store-failure=allow")
                .withPropertyValues(Stream.of(settings)
                        .map(setting -> "sluice.limits.api." + setting)
                        .toArray(String[]::new))
                .run(context -> {
                    fleet.add(context);
                    with(instances, test, settings);
                });
    }

    private void stopRedis() {
        server.cli("SAVE");
        server.kill();
        await().until(() -> stores().noneMatch(SharedStore::isAvailable));
    }

    private void startRedis() {
        server.restart();
        await().until(() -> stores().allMatch(SharedStore::isAvailable));
    }

    private Stream<SharedStore> stores() {
        return fleet.stream().map(context -> (SharedStore) context.getBean(Store.class));
    }

    private Limiter api(int instance) {
        return fleet.get(instance).getBean(Limiters.class).get("api");
    }

    private List<Long> passed(int calls, String key) {
        return IntStream.range(0, fleet.size())
                .mapToObj(i -> passed(api(i), calls, key))
                .toList();
    }

    private static long passed(Limiter limiter, int calls, String key) {
        return IntStream.range(0, calls)
                .filter(i -> limiter.tryAcquire(key).allowed())
                .count();
    }
}
