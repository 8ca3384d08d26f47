package dev.sluice.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.annotation.Algorithm;
import dev.sluice.settings.Times;
import dev.sluice.store.Claim;
import dev.sluice.store.Quota;
import dev.sluice.store.Request;
import dev.sluice.store.Store;
import dev.sluice.store.StoreContract;
import dev.sluice.store.Verdict;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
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
    void aScriptFlushKeepsTheCount() {
        Quota quota = quota(Algorithm.SLIDING_WINDOW, "5/1h");
        acquire(quota, 3);
        cluster.nodes.forEach(node -> node.cli("SCRIPT", "FLUSH"));
        assertThat(passed(quota, 9)).isEqualTo(2);
    }
}
