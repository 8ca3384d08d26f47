package dev.sluice.internal.redis;

import dev.sluice.internal.store.Store;
import dev.sluice.internal.store.StoreContract;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;

class RedisStoreContractTest extends StoreContract {

    private static RedisServer server;
    private static RedissonClient client;

    @BeforeAll
    static void start() {
        server = RedisServer.start();
        client = Redisson.create(Stores.config(server));
    }

    @AfterAll
    static void stop() {
        client.shutdown();
        server.close();
    }

    @Override
    protected Store emptyStore() {
        return Stores.isolated(client, clock);
    }

    @AfterEach
    void closeStore() {
        ((RedisStore) store).close();
    }
}
