package dev.sluice.internal.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.sluice.CapacityExceededException;
import dev.sluice.annotation.Algorithm;
import dev.sluice.internal.config.settings.TimeParser;
import dev.sluice.internal.store.Charge;
import dev.sluice.internal.store.Quota;
import dev.sluice.internal.store.Quota.OnStoreFailure;
import dev.sluice.internal.store.QuotaOptions;
import dev.sluice.internal.store.Store;
import dev.sluice.internal.store.StoreRequest;
import dev.sluice.internal.store.TestClock;
import dev.sluice.internal.store.UsageKey;
import dev.sluice.internal.store.Verdict;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

/** Whatever happens to Redis, calls get an answer, and limiting resumes unaided. */
class OutageTest {

    @AutoClose
    private final RedisServer server = RedisServer.start();

    private final List<RedisStore> stores = new ArrayList<>();

    enum Fault {
        KILLED,
        FROZEN,
        FULL,
        READ_ONLY
    }

    @AfterEach
    void closeStores() {
        stores.forEach(RedisStore::close);
    }

    @ParameterizedTest
    @EnumSource
    void callsAreAnsweredLocallyUntilRedisReturns(Fault fault) throws IOException {
        RedisStore store = instance();
        String nowhere = String.valueOf(RedisServer.freePort());
        switch (fault) {
            case KILLED -> server.kill();
            case FROZEN -> server.freeze();
            case FULL -> server.cli("CONFIG", "SET", "maxmemory", "1");
            case READ_ONLY -> server.cli("REPLICAOF", "127.0.0.1", nowhere);
        }
        StoreRequest request = request(quota("3/1h", OnStoreFailure.LOCAL), "k");
        assertThat(store.submit(request)).succeedsWithin(Duration.ofSeconds(5)).matches(Verdict::allowed);
        assertThat(Stream.generate(() -> store.submit(request))
                        .limit(4)
                        .map(call -> (fault == Fault.KILLED || fault == Fault.FROZEN ? call.getNow(null) : call.join())
                                .allowed()))
                .containsExactly(true, true, false, false);
        switch (fault) {
            case KILLED -> server.restart();
            case FROZEN -> server.thaw();
            case FULL -> server.cli("CONFIG", "SET", "maxmemory", "0");
            case READ_ONLY -> server.cli("REPLICAOF", "NO", "ONE");
        }
        await().until(store::isAvailable);
        assertThat(store.submit(request(quota("3/1h", OnStoreFailure.DENY), "other"))
                        .join()
                        .allowed())
                .isTrue();
    }

    @Test
    void itStartsWithoutRedisAndFindsItLater() {
        server.kill();
        RedisStore store = instance();
        assertThat(passed(store, request(quota("3/1h", OnStoreFailure.LOCAL), "k"), 9))
                .isEqualTo(3);
        server.restart();
        await().until(store::isAvailable);
        assertThat(passed(store, request(quota("5/1h", OnStoreFailure.DENY), "k"), 9))
                .isEqualTo(2);
    }

    @Test
    void aSilentRedisDelaysOneCallUntilTheDeadlineAndNoLaterOne() {
        RedisStore store = instance();
        StoreRequest request = request(quota("100/1h", OnStoreFailure.LOCAL), "k");
        server.freeze();
        // The timeout is 250 ms. The rest is room for a busy machine, and still under any timer of Redisson's.
        assertThat(store.submit(request)).succeedsWithin(Duration.ofSeconds(1)).matches(Verdict::allowed);
        await().pollInterval(Duration.ofMillis(20))
                .during(Duration.ofMillis(600))
                .failFast(() -> !store.submit(request).isDone())
                .until(() -> !store.isAvailable());
    }

    @Test
    void eachInstanceTakesItsShareAndKnownOffendersStayRefused() {
        List<RedisStore> fleet = List.of(instance(), instance(), instance());
        await().until(() -> fleet.stream()
                .allMatch(store -> store.details().get("instances").equals(3)));
        Quota quota = quota("90/1h", OnStoreFailure.LOCAL);
        assertThat(passed(fleet.get(0), request(quota, "offender"), 99)).isEqualTo(90);
        server.kill();
        assertThat(fleet.stream().map(store -> passed(store, request(quota, "k"), 99)))
                .containsExactly(30L, 30L, 30L);
        assertThat(passed(fleet.get(0), request(quota, "offender"), 9)).isZero();
        assertThat(fleet.get(0)
                        .submit(StoreRequest.acquire(List.of(new Charge(quota, "large", 50))))
                        .join()
                        .allowed())
                .isTrue();
    }

    @Test
    void anIdleInstanceNoticesAndDoesNotPretendToClear() {
        RedisStore store = instance();
        server.kill();

        await().until(() -> !store.isAvailable());
        assertThatThrownBy(store::clear).hasMessageContaining("Redis is unavailable");
    }

    @Test
    void aLimitCanAllowOrDenyInstead() {
        RedisStore store = instance();
        server.kill();
        assertThat(passed(store, request(quota("3/1h", OnStoreFailure.ALLOW), "k"), 9))
                .isEqualTo(9);
        assertThatThrownBy(store.submit(request(quota("3/1h", OnStoreFailure.DENY), "other"))::join)
                .hasCauseInstanceOf(CapacityExceededException.class);
    }

    @Test
    void aScriptWhoseReplyComesTooLateChargesOnce() {
        RedisStore store = instance();
        StoreRequest request = request(quota("10/1h", OnStoreFailure.LOCAL), "k");
        server.freeze();
        store.submit(request).join();
        server.thaw();
        await().until(store::isAvailable);
        assertThat(store.submit(StoreRequest.peek(request.charges()))
                        .join()
                        .balances()
                        .get(0)
                        .remaining())
                .isEqualTo(9);
    }

    @Test
    void instancesWhoseClocksDisagreeShareOneBucket() {
        TestClock ahead = new TestClock();
        ahead.advance(Duration.ofMinutes(10));
        stores.addAll(List.of(
                Stores.instance(Stores.config(server), new TestClock()),
                Stores.instance(Stores.config(server), ahead)));
        StoreRequest request = request(new Quota("limit", Algorithm.TOKEN_BUCKET, TimeParser.rate("1/1m"), 5), "k");
        assertThat(IntStream.range(0, 20)
                        .mapToLong(i -> passed(stores.get(i % 2), request, 1))
                        .sum())
                .isEqualTo(5);
    }

    @ParameterizedTest
    @CsvSource({"SET, rubbish", "SET, 012345678901234567890123456789012345678901234567", "APPEND, x", "DEL, other"})
    void aSpoiltValueCostsOnlyItsOwnKeyItsUsage(String command, String argument) {
        RedisStore store = instance();
        Quota quota = quota("5/1h", OnStoreFailure.DENY);
        assertThat(passed(store, request(quota, "spoilt"), 2) + passed(store, request(quota, "sound"), 2))
                .isEqualTo(4);
        String key = new RedisKeys("test").of(UsageKey.of(quota, "spoilt"));
        server.cli(command, key, argument);
        server.cli("SCRIPT", "FLUSH");
        assertThat(List.of(passed(store, request(quota, "spoilt"), 9), passed(store, request(quota, "sound"), 9)))
                .containsExactly(5L, 3L);
        assertThat(store.details()).containsEntry("corruptValues", command.equals("DEL") ? 0L : 1L);
        assertThat(server.cli("KEYS", "*").lines())
                .noneMatch(name -> server.cli("PTTL", name).equals("-1"));
    }

    @Test
    void aFrozenClusterKeepsACallWaitingForOneSlotOnly() throws IOException {
        try (RedisCluster cluster = new RedisCluster(0);
                RedisStore store = Stores.instance(Stores.config(cluster.property()), Clock.systemUTC())) {
            Quota quota = quota("5/1h", OnStoreFailure.LOCAL);
            List<Charge> charges = IntStream.range(0, 20)
                    .mapToObj(i -> new Charge(quota, "k" + i, 1))
                    .toList();
            cluster.nodes.forEach(RedisServer::freeze);

            assertThat(store.submit(StoreRequest.acquire(charges)))
                    .succeedsWithin(Duration.ofSeconds(2))
                    .matches(Verdict::allowed);
        }
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void whatAnAclForbidsIsLoggedAndNotTriedForEver(CapturedOutput log) {
        RedisStore store = instance();
        server.cli("ACL", "SETUSER", "default", "-del", "-zadd");

        store.submit(StoreRequest.reset(new Charge(quota("5/1h", OnStoreFailure.LOCAL), "k", 1)))
                .join();

        await().atMost(Duration.ofSeconds(20)).until(() -> log.getAll().contains("Redis refuses heartbeats"));
        assertThat(log.getAll().lines().filter(line -> line.contains("Redis is unavailable")))
                .hasSize(2);
    }

    private RedisStore instance() {
        stores.add(Stores.instance(Stores.config(server), Clock.systemUTC()));
        return stores.get(stores.size() - 1);
    }

    private static Quota quota(String rate, OnStoreFailure policy) {
        return new Quota("limit", Algorithm.SLIDING_WINDOW, TimeParser.rate(rate))
                .with(new QuotaOptions(ZoneOffset.UTC, 0, 0, policy));
    }

    static StoreRequest request(Quota quota, String key) {
        return StoreRequest.acquire(List.of(new Charge(quota, key, 1)));
    }

    static long passed(Store store, StoreRequest request, int calls) {
        return IntStream.range(0, calls)
                .filter(i -> store.submit(request).join().allowed())
                .count();
    }
}
