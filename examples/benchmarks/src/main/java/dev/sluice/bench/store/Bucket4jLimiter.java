package dev.sluice.bench.store;

import dev.sluice.bench.harness.Load.Call;
import io.github.bucket4j.BucketConfiguration;
import io.github.bucket4j.distributed.AsyncBucketProxy;
import io.github.bucket4j.distributed.ExpirationAfterWriteStrategy;
import io.github.bucket4j.distributed.proxy.RemoteAsyncBucketBuilder;
import io.github.bucket4j.distributed.proxy.optimization.Optimization;
import io.github.bucket4j.distributed.proxy.optimization.Optimizations;
import io.github.bucket4j.redis.lettuce.Bucket4jLettuce;
import io.lettuce.core.AbstractRedisClient;
import io.lettuce.core.RedisClient;
import io.lettuce.core.cluster.RedisClusterClient;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * Bucket4j's asynchronous API on Lettuce, with one proxy kept for each key, which batching needs. Its other
 * optimizations admit calls without asking Redis, so they do not keep a shared limit exactly.
 */
final class Bucket4jLimiter implements Limiter {

    private final String name;
    private final AbstractRedisClient client;
    private final RemoteAsyncBucketBuilder<byte[]> buckets;

    private Bucket4jLimiter(String name, AbstractRedisClient client, Optimization optimization) {
        this.name = name;
        this.client = client;
        var builder = client instanceof RedisClusterClient cluster
                ? Bucket4jLettuce.casBasedBuilder(cluster)
                : Bucket4jLettuce.casBasedBuilder((RedisClient) client);
        this.buckets = builder.expirationAfterWrite(
                        ExpirationAfterWriteStrategy.basedOnTimeForRefillingBucketUpToMax(Duration.ofMinutes(1)))
                .build()
                .asAsync()
                .builder()
                .withOptimization(optimization);
    }

    static Limiter plain(String url) {
        return new Bucket4jLimiter("Bucket4j", RedisClient.create(url), Optimization.NONE_OPTIMIZED);
    }

    static Limiter batching(String url) {
        return new Bucket4jLimiter("Bucket4j, batching", RedisClient.create(url), Optimizations.batching());
    }

    static Limiter onCluster(String url) {
        return new Bucket4jLimiter("Bucket4j, batching", RedisClusterClient.create(url), Optimizations.batching());
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public Function<String, Call> limit(String name, Workload workload) {
        int perSecond = workload.perSecond();
        var configuration = CompletableFuture.completedFuture(BucketConfiguration.builder()
                .addLimit(limit -> limit.capacity(perSecond).refillGreedy(perSecond, Duration.ofSeconds(1)))
                .build());
        return key -> {
            AsyncBucketProxy bucket =
                    buckets.build((name + ":" + key).getBytes(StandardCharsets.UTF_8), () -> configuration);
            return () -> bucket.tryConsume(1);
        };
    }

    @Override
    public void close() {
        client.shutdown();
    }
}
