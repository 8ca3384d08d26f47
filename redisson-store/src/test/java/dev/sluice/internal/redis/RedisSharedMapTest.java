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
        one.board().post("a é", "1 2 \n %s", HOUR).join();
        one.board().post("b", "", HOUR).join();
        other.board().refresh().join();
        assertThat(other.board().notices().get("a é").text()).isEqualTo("1 2 \n %s");

        other.board().post("a é", "", Duration.ZERO).join();
        one.board().refresh().join();

        assertThat(one.board().notices()).containsOnlyKeys("b");
        assertThat(server.cli("INFO", "keyspace")).containsPattern("keys=(\\d+),expires=\\1,");
    }

    @Test
    void noticesOutlastAnOutageAndAnEmptyRestartButNoneIsPostedMeanwhile() {
        one.board().post("kept", "open", HOUR).join();
        server.kill();
        assertThat(one.board().post("lost", "open", HOUR)).failsWithin(Duration.ofSeconds(10));
        assertThat(one.board().notices()).containsOnlyKeys("kept");

        server.restart();

        await().ignoreExceptions().untilAsserted(() -> {
            one.board().refresh().join();
            other.board().refresh().join();
            assertThat(other.board().notices()).containsOnlyKeys("kept");
        });
    }

    @Test
    void aRestartFromASnapshotUndoesNothing() {
        one.board().post("ended", "open", HOUR).join();
        server.cli("SAVE");
        one.board().post("ended", "", Duration.ZERO).join();
        one.board().post("newer", "open", HOUR).join();

        server.restart();

        await().ignoreExceptions().untilAsserted(() -> {
            one.board().refresh().join();
            other.board().refresh().join();
            assertThat(other.board().notices()).containsOnlyKeys("newer");
        });
    }

    @Test
    void aFullBoardRefusesOnlyNewSubjects() {
        server.cli(
                "EVAL",
                "for i = 1, ARGV[1] do redis.call('HSET', KEYS[1], i, ARGV[2]) end",
                "1",
                new RedisKeys("test").board(),
                String.valueOf(SharedMap.CAPACITY),
                (System.currentTimeMillis() + HOUR.toMillis()) + " text");

        assertThatThrownBy(one.board().post("new", "text", HOUR)::join).hasMessageContaining("in force already");
        one.board().post("1", "changed", HOUR).join();
        assertThat(one.board().notices()).hasSize(SharedMap.CAPACITY);
    }
}
