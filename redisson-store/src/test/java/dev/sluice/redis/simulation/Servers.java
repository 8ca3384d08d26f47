package dev.sluice.redis.simulation;

import static org.awaitility.Awaitility.await;

import dev.sluice.redis.RedisServer;
import dev.sluice.store.TestScheduler;
import java.io.IOException;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

/** One plain Redis, and one that is a whole Cluster. */
final class Servers implements AutoCloseable {
    private final RedisServer single = RedisServer.start();
    private final RedisServer node;
    private final RedissonClient singleClient;
    private final RedissonClient clusterClient;

    Servers() throws IOException {
        node = RedisServer.start(
                "--cluster-enabled",
                "yes",
                "--cluster-announce-ip",
                "127.0.0.1",
                "--cluster-port",
                String.valueOf(RedisServer.freePort()));
        node.cli(Stream.concat(
                        Stream.of("CLUSTER", "ADDSLOTS"),
                        IntStream.range(0, 16384).mapToObj(String::valueOf))
                .toArray(String[]::new));
        await().until(() -> node.cli("CLUSTER", "INFO").contains("cluster_state:ok"));
        Config one = new Config();
        one.useSingleServer().setAddress(single.url());
        Config many = new Config();
        many.useClusterServers().addNodeAddress(node.url());
        singleClient = Redisson.create(one);
        clusterClient = Redisson.create(many);
    }

    Network network(TestScheduler time, boolean sharded) {
        return sharded ? new Network(time, node, clusterClient) : new Network(time, single, singleClient);
    }

    @Override
    public void close() {
        singleClient.shutdown();
        clusterClient.shutdown();
        single.close();
        node.close();
    }
}
