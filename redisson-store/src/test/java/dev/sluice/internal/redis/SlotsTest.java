package dev.sluice.internal.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sluice.internal.engine.Outcome;
import dev.sluice.internal.engine.pipeline.Permit;
import dev.sluice.internal.store.Scheduler;
import dev.sluice.internal.store.UsageKey;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

/**
 * Real threads on three instances compete for two slots. The simulation's {@code SlotRenewalsTest} adds time and faults.
 */
@Tag("slow")
class SlotsTest {

    private static final int THREADS = 9;
    private static final int CALLS_EACH = 40;

    @Test
    void aThirdCallNeverRunsOnOneRedis() {
        try (RedisServer redis = RedisServer.start()) {
            compete(Stores.config(redis));
        }
    }

    @Test
    void aThirdCallNeverRunsOnACluster() throws IOException {
        try (RedisCluster cluster = new RedisCluster(0)) {
            compete(Stores.config(cluster.property()));
        }
    }

    private static void compete(Config config) {
        RedissonClient client = Redisson.create(config);
        try {
            compete(client);
            compete(client, "limits.exports.max-wait=20ms");
            compete(client, "limits.all.rate=1000000/1d", "limits.all.concurrent=2");
        } finally {
            client.shutdown();
        }
    }

    private static void compete(RedissonClient client, String... more) {
        RedisSettings settings = new RedisSettings(UUID.randomUUID().toString(), Duration.ofSeconds(10), false, 3);
        String[] properties = Stream.concat(
                        Stream.of("limits.exports.concurrent=2", "limits.exports.key=#user"), Stream.of(more))
                .toArray(String[]::new);
        List<CappedMethod> fleet = Stream.generate(() -> new CappedMethod(
                        Stores.store(() -> client, settings, Clock.systemUTC()), Scheduler.SYSTEM, properties))
                .limit(3)
                .toList();
        ExecutorService threads = Executors.newFixedThreadPool(THREADS);
        try {
            await().pollDelay(Duration.ZERO).until(() -> fleet.stream().allMatch(CappedMethod::reachesRedis));
            AtomicInteger running = new AtomicInteger();
            AtomicInteger most = new AtomicInteger();
            Runnable work = () -> {
                most.accumulateAndGet(running.incrementAndGet(), Math::max);
                LockSupport.parkNanos(1_000_000);
                running.decrementAndGet();
            };
            CompletableFuture.allOf(IntStream.range(0, THREADS)
                            .mapToObj(i -> CompletableFuture.runAsync(() -> call(fleet.get(i % 3), work), threads))
                            .toArray(CompletableFuture<?>[]::new))
                    .orTimeout(60, TimeUnit.SECONDS)
                    .join();

            assertThat(most).hasValue(2);
            // Each instance's peek follows its own releases, so after one round all of them have arrived.
            fleet.forEach(instance -> instance.slots("exports", "ann").join());
            assertThat(fleet)
                    .extracting(instance -> instance.slots("exports", "ann").join())
                    .containsOnly(0L);
            if (List.of(more).contains("limits.all.concurrent=2")) {
                assertChargedAllOrNone(fleet);
            }
        } finally {
            threads.shutdownNow();
            fleet.forEach(CappedMethod::close);
        }
    }

    private static void call(CappedMethod instance, Runnable work) {
        for (int done = 0; done < CALLS_EACH && !Thread.currentThread().isInterrupted(); ) {
            if (instance.begin("ann").conclude() instanceof Permit permit) {
                work.run();
                permit.settle(new Outcome(null, null, 200, false));
                done++;
            } else {
                LockSupport.parkNanos(1_000_000);
            }
        }
    }

    private static void assertChargedAllOrNone(List<CappedMethod> fleet) {
        CappedMethod first = fleet.get(0);
        assertThat(RedisKeys.tag(UsageKey.of(first.quota("all"), "")))
                .as("the other limit's hash tag")
                .isNotEqualTo(RedisKeys.tag(UsageKey.of(first.quota("exports"), "ann")));
        fleet.forEach(instance -> instance.slots("all", "").join());
        assertThat(first.slots("all", "").join()).isZero();
        // The other instances' leases are still going back.
        await().untilAsserted(() ->
                assertThat(first.used(first.quota("all"), "").join()).isEqualTo(THREADS * CALLS_EACH));
    }
}
