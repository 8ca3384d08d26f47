package dev.sluice.internal.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.annotation.Algorithm;
import dev.sluice.internal.config.settings.TimeParser;
import dev.sluice.internal.store.Balance;
import dev.sluice.internal.store.Charge;
import dev.sluice.internal.store.Micros;
import dev.sluice.internal.store.Quota;
import dev.sluice.internal.store.QuotaOptions;
import dev.sluice.internal.store.Store;
import dev.sluice.internal.store.StoreContract;
import dev.sluice.internal.store.StoreRequest;
import dev.sluice.internal.store.Verdict;
import java.io.IOException;
import java.time.ZoneOffset;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;

class RedisClusterContractTest extends StoreContract {

    private static RedisCluster cluster;
    private static RedissonClient client;

    @BeforeAll
    static void start() throws IOException {
        cluster = new RedisCluster(0);
        client = Redisson.create(Stores.config(cluster.property()));
    }

    @AfterAll
    static void stop() {
        client.shutdown();
        cluster.close();
    }

    @Override
    protected Store emptyStore() {
        return Stores.isolated(client, clock);
    }

    @AfterEach
    void closeStore() {
        ((RedisStore) store).close();
    }

    @Test
    void limitsInDifferentSlotsNeverAdmitTooManyAndLoseNoPermit() {
        Charge everyone = new Charge(new Quota("everyone", Algorithm.SLIDING_WINDOW, TimeParser.rate("100/1h")), "", 1);
        Quota each = quota(Algorithm.TOKEN_BUCKET, "2/1h");
        List<CompletableFuture<Verdict>> calls = IntStream.range(0, 200)
                .mapToObj(i ->
                        store.submit(StoreRequest.acquire(List.of(everyone, new Charge(each, "user" + i % 20, 1)))))
                .toList();
        long passed = calls.stream().filter(call -> call.join().allowed()).count();
        assertThat(passed).isEqualTo(40);
        assertThat(submit(StoreRequest.peek(List.of(everyone)))
                        .balances()
                        .get(0)
                        .remaining())
                .isEqualTo(100 - passed);
    }

    @Test
    void aCallerWhoIsOverHisOwnLimitTakesNothingFromOthersAndAsksRedisNothing() {
        Charge everyone = new Charge(new Quota("everyone", Algorithm.SLIDING_WINDOW, TimeParser.rate("20/1h")), "", 1);
        Quota each = quota(Algorithm.SLIDING_WINDOW, "5/1h");
        StoreRequest flooder = StoreRequest.acquire(List.of(everyone, new Charge(each, "flooder", 1)));
        assertThat(OutageTest.passed(store, flooder, 9)).isEqualTo(5);
        for (int other = 0; other < 10; other++) {
            List<CompletableFuture<Verdict>> flood =
                    Stream.generate(() -> store.submit(flooder)).limit(128).toList();
            assertThat(submit(StoreRequest.acquire(List.of(everyone, new Charge(each, "user" + other, 1))))
                            .allowed())
                    .isTrue();
            assertThat(flood).noneMatch(call -> call.join().allowed());
        }
        submit(flooder);
        assertThat(Stream.generate(() -> store.submit(flooder)).limit(128)).allMatch(CompletableFuture::isDone);
    }

    @Test
    void aCallThatAnotherSlotRefusesStartsNoBlock() {
        Quota each =
                quota(Algorithm.SLIDING_WINDOW, "3/1m").with(new QuotaOptions(ZoneOffset.UTC, 0, 3600 * Micros.SECOND));
        List<Charge> own = List.of(charge(each, 1), charge(each.strikes(), 1));
        Charge everyone = new Charge(new Quota("everyone", Algorithm.LEAKY_BUCKET, TimeParser.rate("1/1h"), 2), "", 1);
        StoreRequest call = StoreRequest.acquire(List.of(own.get(0), own.get(1), everyone));
        assertThat(Stream.generate(() -> store.submit(call)).limit(3).toList())
                .filteredOn(verdict -> verdict.join().allowed())
                .hasSize(2);
        assertThat(submit(StoreRequest.peek(own)).balances())
                .map(Balance::remaining)
                .containsOnly(1L);
    }

    @Test
    void aRaisedRateTakesOverAcrossSlots() {
        Charge everyone = new Charge(new Quota("everyone", Algorithm.SLIDING_WINDOW, TimeParser.rate("20/1h")), "", 1);
        acquire(quota(Algorithm.TOKEN_BUCKET, "10/1d"), 10);
        StoreRequest raised =
                StoreRequest.acquire(List.of(everyone, charge(quota(Algorithm.TOKEN_BUCKET, "10/1m"), 1)));
        clock.advance(submit(raised).retryAfter());
        assertThat(submit(raised).allowed()).isTrue();
    }

    @Test
    void aScriptFlushKeepsTheCount() {
        Quota quota = quota(Algorithm.SLIDING_WINDOW, "5/1h");
        acquire(quota, 3);
        cluster.nodes.forEach(node -> node.cli("SCRIPT", "FLUSH"));
        assertThat(passed(quota, 9)).isEqualTo(2);
    }
}
