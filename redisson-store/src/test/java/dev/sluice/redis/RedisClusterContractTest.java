package dev.sluice.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.annotation.Algorithm;
import dev.sluice.settings.Times;
import dev.sluice.store.Claim;
import dev.sluice.store.Micros;
import dev.sluice.store.Quota;
import dev.sluice.store.Request;
import dev.sluice.store.Standing;
import dev.sluice.store.Store;
import dev.sluice.store.StoreContract;
import dev.sluice.store.Verdict;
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
        Claim everyone = new Claim(new Quota("everyone", Algorithm.SLIDING_WINDOW, Times.rate("100/1h")), "", 1);
        Quota each = quota(Algorithm.TOKEN_BUCKET, "2/1h");
        List<CompletableFuture<Verdict>> calls = IntStream.range(0, 200)
                .mapToObj(i -> store.submit(Request.acquire(List.of(everyone, new Claim(each, "user" + i % 20, 1)))))
                .toList();
        long passed = calls.stream().filter(call -> call.join().allowed()).count();
        assertThat(passed).isEqualTo(40);
        assertThat(submit(Request.peek(List.of(everyone))).standings().get(0).remaining())
                .isEqualTo(100 - passed);
    }

    @Test
    void aCallerWhoIsOverHisOwnLimitTakesNothingFromOthersAndAsksRedisNothing() {
        Claim everyone = new Claim(new Quota("everyone", Algorithm.SLIDING_WINDOW, Times.rate("20/1h")), "", 1);
        Quota each = quota(Algorithm.SLIDING_WINDOW, "5/1h");
        Request flooder = Request.acquire(List.of(everyone, new Claim(each, "flooder", 1)));
        assertThat(OutageTest.passed(store, flooder, 9)).isEqualTo(5);
        for (int other = 0; other < 10; other++) {
            List<CompletableFuture<Verdict>> flood =
                    Stream.generate(() -> store.submit(flooder)).limit(128).toList();
            assertThat(submit(Request.acquire(List.of(everyone, new Claim(each, "user" + other, 1))))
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
                quota(Algorithm.SLIDING_WINDOW, "3/1m").with(new Quota.Extras(ZoneOffset.UTC, 0, 3600 * Micros.SECOND));
        List<Claim> own = List.of(claim(each, 1), claim(each.strikes(), 1));
        Claim everyone = new Claim(new Quota("everyone", Algorithm.LEAKY_BUCKET, Times.rate("1/1h"), 2), "", 1);
        Request call = Request.acquire(List.of(own.get(0), own.get(1), everyone));
        assertThat(Stream.generate(() -> store.submit(call)).limit(3).toList())
                .filteredOn(verdict -> verdict.join().allowed())
                .hasSize(2);
        assertThat(submit(Request.peek(own)).standings())
                .map(Standing::remaining)
                .containsOnly(1L);
    }

    @Test
    void aRaisedRateTakesOverAcrossSlots() {
        Claim everyone = new Claim(new Quota("everyone", Algorithm.SLIDING_WINDOW, Times.rate("20/1h")), "", 1);
        acquire(quota(Algorithm.TOKEN_BUCKET, "10/1d"), 10);
        Request raised = Request.acquire(List.of(everyone, claim(quota(Algorithm.TOKEN_BUCKET, "10/1m"), 1)));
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
