package dev.sluice.redis;

import static java.util.Objects.requireNonNullElse;

import io.netty.util.internal.ThreadExecutorMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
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

    /** Replies are matched to commands by their order, so a connection that has lost one is of no more use. */
    @Override
    public synchronized void distrust(String key, long sentAt) {
        MasterSlaveEntry master =
                client.getCommandExecutor().getConnectionManager().getEntry(key);
        if (master != null && sentAt - lastReconnect > 0) {
            lastReconnect = System.nanoTime();
            master.getEntry()
                    .getConnectionsHolder()
                    .getAllConnections()
                    .forEach(RedisConnection::forceFastReconnectAsync);
        }
    }

    /** It has one connection to each master, so the next command is written by this very thread. */
    @Override
    public Executor courier() {
        return requireNonNullElse(ThreadExecutorMap.currentExecutor(), RedisSource.super.courier());
    }

    @Override
    public void close() {
        client.shutdown(0, 1, TimeUnit.SECONDS);
    }
}
