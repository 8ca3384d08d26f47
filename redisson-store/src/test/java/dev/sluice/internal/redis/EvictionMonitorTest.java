package dev.sluice.internal.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sluice.internal.entry.method.Applications;
import dev.sluice.internal.store.TestClock;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.actuate.health.HealthIndicator;
import org.springframework.boot.actuate.health.Status;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

@ExtendWith(OutputCaptureExtension.class)
@Tag("slow")
class EvictionMonitorTest {

    private static final String WARNING = "Redis is evicting keys";

    @Test
    void evictionsShowInTheLogAndInHealthWhileTheyLast(CapturedOutput log) {
        TestClock clock = new TestClock();
        try (RedisServer server = RedisServer.start()) {
            Applications.with()
                    .withBean(Clock.class, () -> clock)
                    .withPropertyValues("spring.data.redis.url=" + server.url(), "sluice.redis.clock=client")
                    .run(context -> {
                        HealthIndicator health = context.getBean(HealthIndicator.class);
                        await().untilAsserted(() -> assertThat(health.health().getDetails())
                                .containsEntry("evicting", false)
                                .containsEntry("evictedKeys", 0L));
                        assertThat(log.getAll()).doesNotContain(WARNING);

                        long evicted = evict(server);
                        await().untilAsserted(() -> assertThat(health.health().getDetails())
                                .containsEntry("evicting", true)
                                .containsEntry("evictedKeys", evicted));
                        assertThat(health.health().getStatus()).isEqualTo(Status.UP);
                        assertThat(log.getAll()).containsOnlyOnce(WARNING);

                        clock.advance(Duration.ofMinutes(5));
                        assertThat(health.health().getDetails()).containsEntry("evicting", false);
                    });
        }
    }

    @Test
    void everyMasterOfAClusterIsWatched() throws IOException {
        try (RedisCluster cluster = new RedisCluster(0);
                RedisStore store = Stores.instance(Stores.config(cluster.property()), Clock.systemUTC())) {
            // Each master's first answer is only what later ones are compared with.
            cluster.nodes.forEach(node -> node.cli("CONFIG", "SET", "slowlog-log-slower-than", "0"));
            await().until(() -> cluster.nodes.stream()
                    .allMatch(node -> node.cli("SLOWLOG", "GET", "128").contains("INFO\nserver")));

            long evicted =
                    cluster.nodes.stream().mapToLong(EvictionMonitorTest::evict).sum();
            await().untilAsserted(() -> assertThat(store.details()).containsEntry("evictedKeys", evicted));
        }
    }

    @Test
    void anAclThatDeniesInfoCostsOnlyTheWatch(CapturedOutput log) {
        try (RedisServer server = RedisServer.start()) {
            server.cli("ACL", "SETUSER", "default", "-info", "-config");
            try (RedisStore store = Stores.instance(Stores.config(server), Clock.systemUTC())) {
                await().until(() -> log.getAll().contains("evictions of keys will go unnoticed"));
                assertThat(store.details()).containsEntry("available", true).doesNotContainKey("evicting");
            }
        }
    }

    private static long evict(RedisServer server) {
        // On a cluster, some of these are this master's.
        IntStream.range(0, 10).forEach(i -> server.cli("SET", "filler" + i, "x"));
        server.cli("CONFIG", "SET", "maxmemory-policy", "allkeys-lru");
        server.cli("CONFIG", "SET", "maxmemory", "1");
        await().until(() -> evicted(server) > 0);
        server.cli("CONFIG", "SET", "maxmemory", "0");
        return evicted(server);
    }

    private static long evicted(RedisServer server) {
        return Long.parseLong(server.cli("INFO", "stats").replaceFirst("(?s).*evicted_keys:(\\d+).*", "$1"));
    }
}
