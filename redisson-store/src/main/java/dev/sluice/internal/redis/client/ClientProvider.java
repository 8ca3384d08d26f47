package dev.sluice.internal.redis.client;

import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.redisson.api.RedissonClient;
import org.redisson.client.RedisConnection;
import org.redisson.config.Config;

/** Where the store gets its Redisson client: the application's, or one of its own. */
public interface ClientProvider {

    /** May block, and throws while Redis cannot be reached. */
    RedissonClient connect();

    /** The executor on which commands are handed to the client. */
    default Executor commandExecutor() {
        return Runnable::run;
    }

    /** Reports that a command for this key, sent at this {@link System#nanoTime}, got no reply or the wrong one. */
    default void reconnect(String key, long sentAt) {}

    /** The live connection for this key, if Sluice may write to it directly. */
    default @Nullable RedisConnection connectionFor(String key) {
        return null;
    }

    default void close() {}

    /** Creates a client of Sluice's own, which {@link #close} shuts down. */
    static ClientProvider of(Config config) {
        return new DedicatedClient(config);
    }
}
