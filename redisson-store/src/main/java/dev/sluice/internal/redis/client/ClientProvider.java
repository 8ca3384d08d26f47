package dev.sluice.internal.redis.client;

import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.redisson.api.RedissonClient;
import org.redisson.client.RedisConnection;
import org.redisson.config.Config;

/** Where the store gets its Redisson client: the application's, or one of its own. */
public interface ClientProvider {

    /** The client. May block, and throws while Redis cannot be reached. */
    RedissonClient connect();

    /** Where commands are handed to the client. */
    default Executor sender() {
        return Runnable::run;
    }

    /** Says that a command for this key, sent at this {@link System#nanoTime}, got no reply or another's. */
    default void reconnect(String key, long sentAt) {}

    /** The live connection for this key, if Sluice may write to it directly. */
    default @Nullable RedisConnection connectionFor(String key) {
        return null;
    }

    default void close() {}

    /** A client of Sluice's own, which it also shuts down. */
    static ClientProvider of(Config config) {
        return new DedicatedClient(config);
    }
}
