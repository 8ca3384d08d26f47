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

    /** The default pool is the faster for a lone call. A small one pipelines, and is twice as fast under load. */
    private final RedissonClient pooled;

    private final RedissonClient pipelined;

    RedissonLimiter(String url) {
        pooled = connect(url, 64);
        pipelined = connect(url, 4);
    }

    private static RedissonClient connect(String url, int connections) {
        Config config = new Config();
        config.useSingleServer()
                .setAddress(url)
                .setConnectionPoolSize(connections)
                .setConnectionMinimumIdleSize(connections);
        return Redisson.create(config);
    }

    @Override
    public String name() {
        return "Redisson `RRateLimiter`";
    }

    @Override
    public Function<String, Call> limit(String name, Workload workload) {
        RedissonClient client = workload.inFlight() == 1 ? pooled : pipelined;
        return key -> {
            RRateLimiter limiter = client.getRateLimiter(name + ":" + key);
            limiter.trySetRate(RateType.OVERALL, workload.perSecond(), Duration.ofSeconds(1), Duration.ofMinutes(1));
            return () -> limiter.tryAcquireAsync().toCompletableFuture();
        };
    }

    @Override
    public void close() {
        pooled.shutdown();
        pipelined.shutdown();
    }
}
