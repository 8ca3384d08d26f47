package dev.sluice.internal.redis.client;

import dev.sluice.internal.config.settings.MisconfigurationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.redisson.api.RedissonClient;

/**
 * Provides the application's own client. Its NameMapper runs on the calling thread and may use that thread's tenant, so
 * all commands are sent from one thread without context. A quota's key then never depends on who starts a batch.
 */
public final class ApplicationClient implements ClientProvider {

    private final RedissonClient client;
    private final ExecutorService commandExecutor = Executors.newSingleThreadExecutor(task -> {
        Thread thread = new Thread(null, task, "sluice-redis-sender", 0, /* inheritThreadLocals= */ false);
        thread.setDaemon(true);
        return thread;
    });

    public ApplicationClient(RedissonClient client) {
        this.client = client;
        try {
            // Tries out the NameMapper; getBucket sends nothing to Redis.
            CompletableFuture.supplyAsync(() -> client.getBucket("sluice"), commandExecutor)
                    .join();
        } catch (CompletionException e) {
            close();
            throw new MisconfigurationException(
                    "The RedissonClient bean",
                    "its NameMapper fails on Sluice's thread, which has no tenant or request (" + RedisErrors.summary(e)
                            + "); have it return names that start with \"sluice\" unchanged");
        }
    }

    @Override
    public RedissonClient connect() {
        return client;
    }

    @Override
    public Executor commandExecutor() {
        return commandExecutor;
    }

    @Override
    public void close() {
        commandExecutor.shutdown();
    }
}
