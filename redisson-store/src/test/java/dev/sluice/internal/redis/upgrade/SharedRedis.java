package dev.sluice.internal.redis.upgrade;

import dev.sluice.internal.entry.method.Applications;
import dev.sluice.internal.redis.RedisServer;
import java.time.Clock;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.client.codec.ByteArrayCodec;
import org.redisson.config.Config;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

/** One Redis, with a client that reads and writes plain bytes, and applications of today's code. */
final class SharedRedis implements AutoCloseable {

    static final String PREFIX = "sluice:v1:shop:";

    final RedisServer server = RedisServer.start();
    final RedissonClient client;

    SharedRedis() {
        Config config = new Config().setCodec(ByteArrayCodec.INSTANCE);
        config.useSingleServer().setAddress(server.url()).setConnectionMinimumIdleSize(1);
        client = Redisson.create(config);
    }

    /** It is patient, so that a slow test machine is no outage. */
    ApplicationContextRunner application(Class<?> bean, Clock clock) {
        return Applications.with(bean)
                .withBean(Clock.class, () -> clock)
                .withPropertyValues(
                        "spring.data.redis.url=" + server.url(),
                        "sluice.namespace=shop",
                        "sluice.redis.clock=client",
                        "sluice.redis.timeout=10s");
    }

    @Override
    public void close() {
        client.shutdown();
        server.close();
    }
}
