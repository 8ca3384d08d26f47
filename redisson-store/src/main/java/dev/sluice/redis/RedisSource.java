package dev.sluice.redis;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

/** Where the store gets its Redisson client: the application's, or one of its own. */
public interface RedisSource {

    /** The client. May block, and throws while Redis cannot be reached. */
    RedissonClient connect();

    default void close() {}

    /** A client of Sluice's own, which it also shuts down. */
    static RedisSource of(Config config) {
        return new RedisSource() {
            private final CompletableFuture<RedissonClient> client = new CompletableFuture<>();

            @Override
            public RedissonClient connect() {
                client.complete(Redisson.create(config));
                return client.join();
            }

            @Override
            public void close() {
                var unused = client.thenAccept(connected -> connected.shutdown(0, 1, TimeUnit.SECONDS));
            }
        };
    }
}
