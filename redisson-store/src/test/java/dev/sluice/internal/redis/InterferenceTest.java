package dev.sluice.internal.redis;

import static dev.sluice.internal.redis.OutageTest.passed;
import static dev.sluice.internal.redis.OutageTest.request;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.annotation.Algorithm;
import dev.sluice.internal.config.settings.TimeParser;
import dev.sluice.internal.store.Charge;
import dev.sluice.internal.store.Quota;
import dev.sluice.internal.store.StoreRequest;
import dev.sluice.internal.store.UsageKey;
import dev.sluice.internal.store.Verdict;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Others use the same Redis at the same time. A call that Redis does not decide fails these tests. */
class InterferenceTest {

    /** One script, so that no write can repair a key between the check and the deletion. */
    private static final String DELETE_KEYS = """
            local keys = redis.call('KEYS', '*:limit:*')
            for _, key in ipairs(keys) do
              if redis.call('PTTL', key) == -1 then return 'no TTL on ' .. key end
              redis.call('DEL', key)
            end
            return #keys
            """;

    @AutoClose
    private final RedisServer server = RedisServer.start();

    @AutoClose
    private final RedisStore store = Stores.patient(server);

    @AutoClose("shutdownNow")
    private final ExecutorService threads = Executors.newCachedThreadPool();

    @Test
    void twoInstancesOf32ThreadsAdmitExactlyTheLimit() throws Exception {
        StoreRequest request = request(quota("100/1h"), "k");
        CyclicBarrier start = new CyclicBarrier(64);
        try (RedisStore second = Stores.patient(server)) {
            List<Callable<Long>> callers = IntStream.range(0, 64)
                    .<Callable<Long>>mapToObj(thread -> () -> {
                        start.await();
                        // The shares add up to 1,000 calls.
                        return passed(thread % 2 == 0 ? store : second, request, (1000 + thread) / 64);
                    })
                    .toList();
            long passed = 0;
            for (Future<Long> caller : threads.invokeAll(callers)) {
                passed += caller.get();
            }
            assertThat(passed).isEqualTo(100);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"SLIDING_WINDOW", "FIXED_WINDOW"})
    void aShortWindowWhoseKeysAreDeletedNeverFailsOrLosesItsTtl(Algorithm algorithm) {
        Quota quota = new Quota("limit", algorithm, TimeParser.rate("5/50ms"));
        CompletableFuture<List<String>> deletions = CompletableFuture.supplyAsync(
                () -> Stream.generate(() -> server.cli("EVAL", DELETE_KEYS, "0"))
                        .limit(100)
                        .toList(),
                threads);
        for (int call = 0; !deletions.isDone(); call++) {
            store.submit(request(quota, "k" + call % 50)).join();
        }
        assertThat(deletions.join())
                .as("keys deleted")
                .allMatch(count -> count.matches("\\d+"))
                .anyMatch(count -> !count.equals("0"));
        assertThat(store.details()).containsEntry("available", true).containsEntry("corruptValues", 0L);
    }

    @Test
    void aScriptFlushKeepsTheCount() {
        StoreRequest request = request(quota("5/1h"), "k");
        assertThat(passed(store, request, 3)).isEqualTo(3);
        assertThat(server.cli("SCRIPT", "FLUSH")).isEqualTo("OK");
        assertThat(passed(store, request, 9)).isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"HSET", "RPUSH"})
    void aKeyOfAnotherTypeIsCountedAndFailsNoCallInItsBatch(String command) {
        Quota quota = quota("5/1h");
        assertThat(passed(store, request(quota, "sound"), 2)).isEqualTo(2);
        server.cli(command, key(quota, "spoilt"), "a", "b");

        // The first call holds the lane, so the others travel together.
        server.freeze();
        List<CompletableFuture<Verdict>> calls = Stream.of("first", "spoilt", "sound", "new", "spoilt")
                .map(key -> store.submit(request(quota, key)))
                .toList();
        server.thaw();

        assertThat(calls).map(call -> call.join().balances().get(0).remaining()).containsExactly(4L, 4L, 2L, 4L, 3L);
        assertThat(passed(store, request(quota, "spoilt"), 9)).isEqualTo(3);
        assertThat(Long.parseLong(server.cli("PTTL", key(quota, "spoilt")))).isPositive();
        assertThat(store.details()).containsEntry("corruptValues", 1L);
    }

    @Test
    void aResetCountsAKeyOfAnotherTypeAndNoOther() {
        Quota quota = quota("5/1h");
        store.submit(request(quota, "sound")).join();
        server.cli("HSET", key(quota, "spoilt"), "a", "b");
        for (String key : List.of("sound", "spoilt", "new")) {
            store.submit(StoreRequest.reset(new Charge(quota, key, 1))).join();
        }
        assertThat(server.cli("KEYS", "*:limit:*")).isEmpty();
        assertThat(store.details()).containsEntry("corruptValues", 1L);
    }

    private static Quota quota(String rate) {
        return new Quota("limit", Algorithm.SLIDING_WINDOW, TimeParser.rate(rate));
    }

    private static String key(Quota quota, String caller) {
        return new RedisKeys("test").of(UsageKey.of(quota, caller));
    }
}
