package dev.sluice.internal.store.memory;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.Limiter;
import dev.sluice.Limiters;
import dev.sluice.internal.entry.method.Applications;
import dev.sluice.internal.store.UsageKey;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Floods of keys, on an application's default store. */
class FloodsTest {
    @Test
    void aFloodLiftsNoBlock() {
        Applications.with()
                .withPropertyValues(
                        "sluice.memory.max-keys=1000",
                        "sluice.limits.login.rate=1/1m",
                        "sluice.limits.login.block-for=1h",
                        "sluice.limits.api.rate=1/1h")
                .run(context -> {
                    Limiter login = context.getBean(Limiters.class).get("login");
                    Limiter api = context.getBean(Limiters.class).get("api");
                    IntStream.range(0, 38).forEach(i -> login.tryAcquire("blocked" + i));
                    IntStream.range(0, 3 * 20_000).forEach(i -> api.tryAcquire("flood" + i / 3));
                    assertThat(IntStream.range(0, 38))
                            .noneMatch(i -> login.tryAcquire("blocked" + i).allowed());
                });
    }

    @Test
    void aNewKeyKeepsItsUsageAndItsBlockInAFullStore() {
        Applications.with()
                .withPropertyValues(
                        "sluice.memory.max-keys=1000",
                        "sluice.limits.login.rate=3/1m",
                        "sluice.limits.login.block-for=1h")
                .run(context -> {
                    Limiter login = context.getBean(Limiters.class).get("login");
                    for (int key = 0; key < 20_000; key++) {
                        String name = "key" + key;
                        assertThat(Stream.generate(() -> login.tryAcquire(name)
                                                        .retryAfter()
                                                        .toMinutes()
                                                > 1)
                                        .limit(4))
                                .containsExactly(false, false, false, true);
                    }
                });
    }

    /** A hash table sorts the keys that collide if it can compare them, and otherwise searches them one by one. */
    @Test
    void usageKeysWithEqualHashCodesCanBeSorted() {
        List<UsageKey> colliding = Stream.of("BBAa", "AaAa", "BBBB", "AaBB")
                .map(key -> new UsageKey("limit", key))
                .toList();
        assertThat(colliding)
                .map(UsageKey::hashCode)
                .containsOnly(colliding.get(0).hashCode());
        assertThat(colliding.stream().sorted().map(UsageKey::key)).containsExactly("AaAa", "AaBB", "BBAa", "BBBB");
    }
}
