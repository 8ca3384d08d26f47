package dev.sluice.redis;

import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.client.RedisConnection;
import org.redisson.config.Config;
import org.redisson.connection.MasterSlaveEntry;

/** A client that only Sluice uses, and whose connections it may therefore replace. */
final class OwnClient implements RedisSource {

    private final Redisson client;
    private long lastReconnect = System.nanoTime();

    OwnClient(Config config) {
        // Lazy, so that one client makes every attempt: each new one would start threads and write to the log.
        this.client = (Redisson) Redisson.create(config.setLazyInitialization(true));
    }

    @Override
    public RedissonClient connect() {
        var unused = client.getCommandExecutor().getConnectionManager().getEntrySet();
        return client;
    }

    /** It has one to each master. */
    @Override
    public @Nullable RedisConnection connectionFor(String key) {
        MasterSlaveEntry master =
                client.getCommandExecutor().getConnectionManager().getEntry(key);
        RedisConnection connection = master == null
                ? null
                : master.getEntry().getConnectionsHolder().getAllConnections().peek();
        return connection != null && connection.isActive() ? connection : null;
    }

    /** Replies are matched to commands by their order, so a connection that has lost one is of no more use. */
    @Override
    public synchronized void distrust(String key, long sentAt) {
        RedisConnection connection = connectionFor(key);
        if (connection != null && sentAt - lastReconnect > 0) {
            lastReconnect = System.nanoTime();
            connection.forceFastReconnectAsync();
        }
    }

    @Override
    public void close() {
        client.shutdown(0, 1, TimeUnit.SECONDS);
    }
}
