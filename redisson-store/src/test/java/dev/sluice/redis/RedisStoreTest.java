package dev.sluice.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.annotation.Algorithm;
import dev.sluice.settings.Times;
import dev.sluice.store.Claim;
import dev.sluice.store.Quota;
import dev.sluice.store.Request;
import dev.sluice.store.TestClock;
import dev.sluice.store.Verdict;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the store costs Redis, on Redis's own clock. */
class RedisStoreTest {

    private final TestClock clock = new TestClock();

    @AutoClose
    private final RedisServer server = RedisServer.start();

    @AutoClose
    private final RedisStore store = Stores.instance(Stores.config(server), clock);

    @Test
    void concurrentCallsTravelTogether() {
        Quota quota = quota("1000000/1h");
        long before = scriptCalls();
        List<CompletableFuture<Verdict>> calls = IntStream.range(0, 5000)
                .mapToObj(i -> store.submit(request(quota, "k" + i % 7)))
                .toList();
        assertThat(calls).allMatch(call -> call.join().allowed());
        assertThat(scriptCalls() - before).isLessThan(1000);
    }

    @Test
    void aRefusalIsRememberedForASecondAtMost() {
        Request request = request(quota("1/1h"), "k");
        assertThat(store.submit(request).join().allowed()).isTrue();
        long before = scriptCalls();
        assertThat(IntStream.range(0, 1000))
                .noneMatch(i -> store.submit(request).join().allowed());
        assertThat(scriptCalls() - before).as("heartbeats at most").isLessThan(10);

        server.cli("FLUSHALL");
        clock.advance(Duration.ofSeconds(1));
        assertThat(store.submit(request).join().allowed()).isTrue();
    }

    @Test
    void aCallAfterAResetSeesItEvenIfNobodyWaitedForIt() {
        Request request = request(quota("1/1h"), "k");
        for (int i = 0; i < 200; i++) {
            assertThat(store.submit(request).join().allowed()).isTrue();
            var unused = store.submit(Request.reset(request.claims().get(0)));
        }
    }

    @Test
    void keysAreHashedPrefixedAndExpire() {
        store.submit(request(quota("5/1m"), "secret{user}")).join();
        String key = server.cli("KEYS", "*limit*");
        assertThat(key).matches("sluice:v1:test:\\{\\w\\w}:limit:s1m:[\\w-]{22}");
        assertThat(Long.parseLong(server.cli("PTTL", key))).isBetween(50_000L, 62_000L);
    }

    private long scriptCalls() {
        return Long.parseLong(
                server.cli("INFO", "commandstats").replaceFirst("(?s).*cmdstat_evalsha:calls=(\\d+).*", "$1"));
    }

    private static Quota quota(String rate) {
        return new Quota("limit", Algorithm.SLIDING_WINDOW, Times.rate(rate));
    }

    private static Request request(Quota quota, String key) {
        return Request.acquire(List.of(new Claim(quota, key, 1)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"spring.data.redis.ssl.enabled=true", "spring.redis.ssl=true"})
    void tlsIsNeverDropped(String property) {
        assertThat(Stores.config(property).useSingleServer().getAddress()).isEqualTo("rediss://localhost:6379");
    }
}
