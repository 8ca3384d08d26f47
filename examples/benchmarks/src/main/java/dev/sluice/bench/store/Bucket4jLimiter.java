package dev.sluice.bench.store;

import dev.sluice.bench.harness.Load.Call;
import io.github.bucket4j.BucketConfiguration;
import io.github.bucket4j.distributed.AsyncBucketProxy;
import io.github.bucket4j.distributed.BucketProxy;
import io.github.bucket4j.distributed.ExpirationAfterWriteStrategy;
import io.github.bucket4j.distributed.proxy.RemoteAsyncBucketBuilder;
import io.github.bucket4j.distributed.proxy.RemoteBucketBuilder;
import io.github.bucket4j.distributed.proxy.optimization.DelayParameters;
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

/** Bucket4j on Lettuce, with one proxy kept for each key, which its optimizations need. */
final class Bucket4jLimiter implements Limiter {

    private final AbstractRedisClient client;
    private final RemoteBucketBuilder<byte[]> blocking;
    private final RemoteAsyncBucketBuilder<byte[]> buckets;

    private Bucket4jLimiter(String url, boolean onCluster, Optimization optimization) {
        this.client = onCluster ? RedisClusterClient.create(url) : RedisClient.create(url);
        var builder = client instanceof RedisClusterClient cluster
                ? Bucket4jLettuce.casBasedBuilder(cluster)
                : Bucket4jLettuce.casBasedBuilder((RedisClient) client);
        var proxies = builder.expirationAfterWrite(
                        ExpirationAfterWriteStrategy.basedOnTimeForRefillingBucketUpToMax(Duration.ofHours(1)))
                .build();
        this.blocking = proxies.builder().withOptimization(optimization);
        this.buckets = proxies.asAsync().builder().withOptimization(optimization);
    }

    static Limiter plain(String url, boolean cluster) {
        return new Bucket4jLimiter(url, cluster, Optimization.NONE_OPTIMIZED);
    }

    static Limiter batching(String url, boolean cluster) {
        return new Bucket4jLimiter(url, cluster, Optimizations.batching());
    }

    /** Admits calls before Redis hears of them, so it is not exact. It may go longer without Redis than a lease may. */
    static Limiter delaying(String url, boolean cluster) {
        return new Bucket4jLimiter(
                url, cluster, Optimizations.delaying(new DelayParameters(Workload.AMPLE / 16, Duration.ofMillis(100))));
    }

    @Override
    public Function<String, Call> limit(String name, Workload workload) {
        int perSecond = workload.perSecond();
        BucketConfiguration configuration = BucketConfiguration.builder()
                .addLimit(limit -> limit.capacity(perSecond).refillGreedy(perSecond, Duration.ofSeconds(1)))
                .build();
        return key -> {
            byte[] id = (name + ":" + key).getBytes(StandardCharsets.UTF_8);
            if (workload.callers().blocking()) {
                BucketProxy bucket = blocking.build(id, () -> configuration);
                return () -> CompletableFuture.completedFuture(bucket.tryConsume(1));
            }
            AsyncBucketProxy bucket = buckets.build(id, () -> CompletableFuture.completedFuture(configuration));
            return () -> bucket.tryConsume(1);
        };
    }

    @Override
    public void close() {
        client.shutdown();
    }
}
