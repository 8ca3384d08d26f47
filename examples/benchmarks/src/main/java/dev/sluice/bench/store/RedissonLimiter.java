package dev.sluice.bench.store;

import dev.sluice.bench.harness.Load.Call;
import java.time.Duration;
import java.util.function.Function;
import org.redisson.Redisson;
import org.redisson.api.RRateLimiter;
import org.redisson.api.RateType;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

/** Redisson's asynchronous API, with one limiter kept for each key and its rate set beforehand. */
final class RedissonLimiter implements Limiter {

    /** The default pool is the faster for a lone call or a slow link. A small one is twice as fast under load. */
    private final RedissonClient pooled;

    private final RedissonClient pipelined;

    RedissonLimiter(String url, boolean cluster) {
        pooled = connect(url, cluster, 64);
        pipelined = connect(url, cluster, 4);
    }

    private static RedissonClient connect(String url, boolean cluster, int connections) {
        Config config = new Config();
        if (cluster) {
            config.useClusterServers()
                    .addNodeAddress(url)
                    .setMasterConnectionPoolSize(connections)
                    .setMasterConnectionMinimumIdleSize(connections);
        } else {
            config.useSingleServer()
                    .setAddress(url)
                    .setConnectionPoolSize(connections)
                    .setConnectionMinimumIdleSize(connections);
        }
        return Redisson.create(config);
    }

    @Override
    public Function<String, Call> limit(String name, Workload workload) {
        RedissonClient client = workload.callers().inFlight() == 1 || isFar(workload) ? pooled : pipelined;
        return key -> {
            RRateLimiter limiter = client.getRateLimiter(name + ":" + key);
            limiter.trySetRate(RateType.OVERALL, workload.perSecond(), Duration.ofSeconds(1), Duration.ofHours(1));
            return () -> limiter.tryAcquireAsync().toCompletableFuture();
        };
    }

    private static boolean isFar(Workload workload) {
        return workload.site() == Site.ONE_MS_AWAY || workload.site() == Site.FOUR_MS_AWAY;
    }

    @Override
    public void close() {
        pooled.shutdown();
        pipelined.shutdown();
    }
}
