package dev.sluice.internal.redis.simulation;

import dev.sluice.internal.redis.RedisServer;
import dev.sluice.internal.store.TestScheduler;
import java.io.IOException;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

/** One plain Redis, and one that is sharded. */
final class Servers implements AutoCloseable {
    private final RedisServer single = RedisServer.start();
    private final RedisServer node;
    private final RedissonClient singleClient;
    private final RedissonClient clusterClient;

    Servers() throws IOException {
        node = RedisServer.startSharded();

        singleClient = client(single);
        clusterClient = client(node);
    }

    private static RedissonClient client(RedisServer server) {
        Config config = new Config();
        config.useSingleServer().setAddress(server.url());
        return Redisson.create(config);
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
