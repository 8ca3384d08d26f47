package dev.sluice.bench.store;

import dev.sluice.bench.harness.Load.Call;
import java.net.URI;
import java.util.List;
import java.util.function.Function;
import org.springframework.cloud.gateway.filter.ratelimit.RateLimiter.Response;
import org.springframework.cloud.gateway.filter.ratelimit.RedisRateLimiter;
import org.springframework.core.io.ClassPathResource;
import org.springframework.data.redis.connection.RedisClusterConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.core.ReactiveStringRedisTemplate;
import org.springframework.data.redis.core.script.RedisScript;

/** Spring Cloud Gateway's own limiter, on one shared Lettuce connection as in a gateway. */
final class GatewayLimiter implements Limiter {

    private final LettuceConnectionFactory connections;
    private final RedisRateLimiter limiter;

    GatewayLimiter(String url, boolean cluster) {
        connections = new LettuceConnectionFactory(
                cluster
                        ? new RedisClusterConfiguration(List.of(URI.create(url).getAuthority()))
                        : LettuceConnectionFactory.createRedisConfiguration(url));
        connections.start();
        // The configuration service only binds route definitions, and there are none.
        limiter = new RedisRateLimiter(new ReactiveStringRedisTemplate(connections), script(), null);
    }

    @SuppressWarnings("unchecked") // There is no class literal for List<Long>.
    private static RedisScript<List<Long>> script() {
        var source = new ClassPathResource("META-INF/scripts/request_rate_limiter.lua");
        return (RedisScript<List<Long>>) (RedisScript<?>) RedisScript.of(source, List.class);
    }

    @Override
    public Function<String, Call> limit(String name, Workload workload) {
        int perSecond = workload.perSecond();
        var config = new RedisRateLimiter.Config().setReplenishRate(perSecond).setBurstCapacity(perSecond);
        limiter.getConfig().put(name, config);
        return key ->
                () -> limiter.isAllowed(name, key).map(GatewayLimiter::admitted).toFuture();
    }

    /** When Redis fails it admits the call, and only this header tells. */
    private static boolean admitted(Response response) {
        if ("-1".equals(response.getHeaders().get(RedisRateLimiter.REMAINING_HEADER))) {
            throw new IllegalStateException("The gateway decided without Redis");
        }
        return response.isAllowed();
    }

    @Override
    public void close() {
        connections.destroy();
    }
}
