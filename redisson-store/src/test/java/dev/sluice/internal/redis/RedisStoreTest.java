package dev.sluice.internal.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sluice.annotation.Algorithm;
import dev.sluice.internal.config.settings.TimeParser;
import dev.sluice.internal.redis.client.ClientProvider;
import dev.sluice.internal.store.Charge;
import dev.sluice.internal.store.Micros;
import dev.sluice.internal.store.Quota;
import dev.sluice.internal.store.QuotaOptions;
import dev.sluice.internal.store.StoreRequest;
import dev.sluice.internal.store.TestClock;
import dev.sluice.internal.store.Verdict;
import dev.sluice.internal.store.algorithm.Usage;
import java.time.Clock;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.redisson.Redisson;
import org.redisson.api.RBucket;
import org.redisson.api.RedissonClient;
import org.redisson.client.codec.ByteArrayCodec;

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
        long before = server.scriptCalls();
        List<CompletableFuture<Verdict>> calls = IntStream.range(0, 5000)
                .mapToObj(i -> store.submit(request(quota, "k" + i % 7)))
                .toList();
        assertThat(calls).allMatch(call -> call.join().allowed());
        assertThat(server.scriptCalls() - before).isLessThan(1000);
    }

    @Test
    void aRefusalIsRememberedForASecondAtMost() {
        StoreRequest request = request(quota("1/1h"), "k");
        assertThat(store.submit(request).join().allowed()).isTrue();
        long before = server.scriptCalls();
        assertThat(IntStream.range(0, 1000))
                .noneMatch(i -> store.submit(request).join().allowed());
        assertThat(server.scriptCalls() - before).as("heartbeats at most").isLessThan(10);

        server.cli("FLUSHALL");
        clock.advance(Duration.ofSeconds(1));
        assertThat(store.submit(request).join().allowed()).isTrue();
    }

    @Test
    void aCallAfterAResetSeesItEvenIfNobodyWaitedForIt() {
        StoreRequest request = request(quota("1/1h"), "k");
        for (int i = 0; i < 200; i++) {
            assertThat(store.submit(request).join().allowed()).isTrue();
            var unused = store.submit(StoreRequest.reset(request.charges().get(0)));
        }
    }

    /** An instance on a clock that is ahead writes what Redis would have before its own clock was set back. */
    @ParameterizedTest
    @CsvSource({
        "SLIDING_WINDOW, PT20S",
        "TOKEN_BUCKET, PT20S",
        "FIXED_WINDOW, PT20S",
        "LEAKY_BUCKET, PT20S",
        "SLIDING_WINDOW, P9D",
        "TOKEN_BUCKET, P9D"
    })
    void aStepBackOfRedissClockCostsAtMostASecondAndGrantsNoFreshQuota(Algorithm algorithm, Duration step) {
        StoreRequest quick = request(new Quota("quick", algorithm, TimeParser.rate("2/200ms"), 2), "k");
        StoreRequest slow = request(new Quota("slow", algorithm, TimeParser.rate("2/10y"), 2), "k");
        StoreRequest strikes = request(
                slow.charges()
                        .get(0)
                        .quota()
                        .with(new QuotaOptions(ZoneOffset.UTC, 0, Micros.DAY))
                        .strikes(),
                "k");
        RedisSettings ahead = new RedisSettings("test", Duration.ofSeconds(10), true, 1);
        try (RedisStore before =
                Stores.store(ClientProvider.of(Stores.config(server)), ahead, Clock.offset(Clock.systemUTC(), step))) {
            List.of(quick, slow, strikes).forEach(request -> OutageTest.passed(before, request, 2));
        }
        assertThat(OutageTest.passed(store, slow, 2)).isZero();
        assertThat(store.submit(strikes).join().balances().get(0).blockedFor())
                .isBetween(Micros.DAY - Micros.SECOND, Micros.DAY);
        await().atMost(Duration.ofSeconds(5)).until(() -> {
            clock.advance(Duration.ofSeconds(1));
            return OutageTest.passed(store, quick, 1) == 1;
        });
        assertThat(store.corruptValues()).isZero();
    }

    @Test
    void keysAreHashedPrefixedAndExpire() {
        store.submit(request(quota("5/1m"), "secret{user}")).join();
        String key = server.cli("KEYS", "*limit*");
        assertThat(key).matches("sluice:v1:test:\\{\\w\\w}:limit:s1m:[\\w-]{22}");
        assertThat(Long.parseLong(server.cli("PTTL", key))).isBetween(50_000L, 62_000L);
    }

    /** A key's expiry is not moved at every charge, so this runs for as long as a key can outlive its usage. */
    @Test
    void aKeyInSteadyUseKeepsEveryChargeAndOutlivesItsUsage() {
        List<Quota> quotas = new ArrayList<>();
        for (Algorithm algorithm : EnumSet.complementOf(EnumSet.of(Algorithm.DEFAULT))) {
            Quota quota = new Quota("limit", algorithm, TimeParser.rate("1000000/10y"), 1_000_000);
            quotas.add(quota);
        }
        Quota quick = new Quota("quick", Algorithm.TOKEN_BUCKET, TimeParser.rate("10/s"), 100_000);
        Quota quicker = new Quota("quick", Algorithm.TOKEN_BUCKET, TimeParser.rate("11/s"), 100_000);
        Quota warming = quick.with(new QuotaOptions(ZoneOffset.UTC, Micros.SECOND, 0));
        quotas.add(quota("1000000/10y")
                .with(new QuotaOptions(ZoneOffset.UTC, 0, Micros.DAY))
                .strikes());

        RedissonClient client = Redisson.create(Stores.config(server));
        try (RedisStore patient = Stores.withoutLeases(server)) {
            long end = System.nanoTime() + Duration.ofSeconds(2).toNanos();
            for (long charges = 1; System.nanoTime() - end < 0; charges++) {
                for (Quota quota : quotas) {
                    assertThat(chargeAndCheckExpiry(patient, client, quota).used())
                            .as("%s", quota)
                            .isEqualTo(charges);
                }
                chargeAndCheckExpiry(patient, client, charges % 40 == 0 ? quicker : quick);
                chargeAndCheckExpiry(patient, client, warming);
            }
        } finally {
            client.shutdown(0, 1, TimeUnit.SECONDS);
        }
    }

    @Test
    void aKeyWhoseUsageIsGivenBackSoonExpires() {
        Quota daily = new Quota("daily", Algorithm.TOKEN_BUCKET, TimeParser.rate("100/1d"));
        try (RedisStore patient = Stores.patient(server)) {
            patient.submit(StoreRequest.acquire(List.of(new Charge(daily, "k", 100))))
                    .join();
            patient.submit(StoreRequest.adjust(new Charge(daily, "k", -100))).join();
        }
        assertThat(Long.parseLong(server.cli("PTTL", server.cli("KEYS", "*daily*"))))
                .isBetween(1L, 2000L);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aKeyOutlivesItsUsageUnderASlowerRateThatOnlyRefusesOrPeeks(boolean peek) {
        Quota fast = new Quota("tiered", Algorithm.TOKEN_BUCKET, TimeParser.rate("100/5s"));
        List<Charge> slow =
                List.of(new Charge(new Quota("tiered", Algorithm.TOKEN_BUCKET, TimeParser.rate("10/1m")), "k", 5));
        assertThat(store.submit(StoreRequest.acquire(List.of(new Charge(fast, "k", 100))))
                        .join()
                        .allowed())
                .isTrue();
        assertThat(store.submit(peek ? StoreRequest.peek(slow) : StoreRequest.acquire(slow))
                        .join()
                        .allowed())
                .isFalse();
        assertThat(Long.parseLong(server.cli("PTTL", server.cli("KEYS", "*tiered*"))))
                .isBetween(60_000L, 67_000L);

        long before = server.scriptCalls();
        assertThat(IntStream.range(0, 1000))
                .noneMatch(i -> store.submit(StoreRequest.acquire(slow)).join().allowed());
        assertThat(server.scriptCalls() - before).as("heartbeats at most").isLessThan(10);
    }

    private static Usage chargeAndCheckExpiry(RedisStore store, RedissonClient client, Quota quota) {
        StoreRequest request = request(quota, "k");
        assertThat(store.submit(request).join().allowed()).isTrue();
        RBucket<byte[]> key = client.getBucket(
                new RedisKeys("test").of(request.charges().get(0).usageKey()), ByteArrayCodec.INSTANCE);
        Usage usage = UsageDecoder.read(quota, key.get());
        long expiry = 1000 * key.remainTimeToLive() + Micros.now(Clock.systemUTC());
        assertThat(expiry).as("%s", quota).isGreaterThan(usage.at() + usage.timeToIdle(quota) + Micros.SECOND / 4);
        return usage;
    }

    private static Quota quota(String rate) {
        return new Quota("limit", Algorithm.SLIDING_WINDOW, TimeParser.rate(rate));
    }

    private static StoreRequest request(Quota quota, String key) {
        return StoreRequest.acquire(List.of(new Charge(quota, key, 1)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"spring.data.redis.ssl.enabled=true", "spring.redis.ssl=true"})
    void tlsIsNeverDropped(String property) {
        assertThat(Stores.config(property).useSingleServer().getAddress()).isEqualTo("rediss://localhost:6379");
    }
}
