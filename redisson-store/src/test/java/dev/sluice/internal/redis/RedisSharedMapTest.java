package dev.sluice.internal.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.sluice.internal.store.SharedMap;
import java.time.Clock;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Notices between two instances. */
class RedisSharedMapTest {

    private static final Duration HOUR = Duration.ofHours(1);

    @AutoClose
    private final RedisServer server = RedisServer.start();

    @AutoClose
    private final RedisStore one = Stores.instance(Stores.config(server), Clock.systemUTC());

    @AutoClose
    private final RedisStore other = Stores.instance(Stores.config(server), Clock.systemUTC());

    @Test
    void textStaysTextAndARemovalSpreads() {
        one.sharedMap().put("a é", "1 2 \n %s", HOUR).join();
        one.sharedMap().put("b", "", HOUR).join();
        other.sharedMap().refresh().join();
        assertThat(other.sharedMap().entries().get("a é").text()).isEqualTo("1 2 \n %s");

        other.sharedMap().put("a é", "", Duration.ZERO).join();
        one.sharedMap().refresh().join();

        assertThat(one.sharedMap().entries()).containsOnlyKeys("b");
        assertThat(server.cli("INFO", "keyspace")).containsPattern("keys=(\\d+),expires=\\1,");
    }

    @Test
    void noticesOutlastAnOutageAndAnEmptyRestartButNoneIsPostedMeanwhile() {
        one.sharedMap().put("kept", "open", HOUR).join();
        server.kill();
        assertThat(one.sharedMap().put("lost", "open", HOUR)).failsWithin(Duration.ofSeconds(10));
        assertThat(one.sharedMap().entries()).containsOnlyKeys("kept");

        server.restart();

        await().ignoreExceptions().untilAsserted(() -> {
            one.sharedMap().refresh().join();
            other.sharedMap().refresh().join();
            assertThat(other.sharedMap().entries()).containsOnlyKeys("kept");
        });
    }

    @Test
    void aRestartFromASnapshotUndoesNothing() {
        one.sharedMap().put("ended", "open", HOUR).join();
        server.cli("SAVE");
        one.sharedMap().put("ended", "", Duration.ZERO).join();
        one.sharedMap().put("newer", "open", HOUR).join();

        server.restart();

        await().ignoreExceptions().untilAsserted(() -> {
            one.sharedMap().refresh().join();
            other.sharedMap().refresh().join();
            assertThat(other.sharedMap().entries()).containsOnlyKeys("newer");
        });
    }

    @Test
    void aFullBoardRefusesOnlyNewSubjects() {
        server.cli(
                "EVAL",
                "for i = 1, ARGV[1] do redis.call('HSET', KEYS[1], i, ARGV[2]) end",
                "1",
                new RedisKeys("test").sharedMap(),
                String.valueOf(SharedMap.CAPACITY),
                (System.currentTimeMillis() + HOUR.toMillis()) + " text");

        assertThatThrownBy(one.sharedMap().put("new", "text", HOUR)::join).hasMessageContaining("in force already");
        one.sharedMap().put("1", "changed", HOUR).join();
        assertThat(one.sharedMap().entries()).hasSize(SharedMap.CAPACITY);
    }
}
