package dev.sluice.internal.redis;

import dev.sluice.internal.redis.client.ClientConfig;
import dev.sluice.internal.redis.client.ClientProvider;
import dev.sluice.internal.redis.client.RedisEndpoint;
import dev.sluice.internal.redis.client.RedisServerProperties;
import dev.sluice.internal.store.Scheduler;
import dev.sluice.internal.store.memory.MemoryBudget;
import java.time.Clock;
import java.time.Duration;
import java.util.UUID;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import org.springframework.beans.factory.support.StaticListableBeanFactory;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.mock.env.MockEnvironment;

/** Redis stores for tests, set up as the auto-configuration would. */
final class Stores {

    private Stores() {}

    static Config config(String... properties) {
        MockEnvironment environment = new MockEnvironment();
        TestPropertyValues.of(properties).applyTo(environment);
        RedisEndpoint endpoint = RedisServerProperties.read(environment, new StaticListableBeanFactory());
        return ClientConfig.of(endpoint, endpoint.topology);
    }

    static Config config(RedisServer server) {
        return config("spring.data.redis.host=127.0.0.1", "spring.data.redis.port=" + server.port());
    }

    /** On the given clock, in a namespace of its own. It is patient, so that a slow test machine is no outage. */
    static RedisStore isolated(RedissonClient client, Clock clock) {
        RedisSettings settings = new RedisSettings(UUID.randomUUID().toString(), Duration.ofSeconds(10), true, 1);
        return store(() -> client, settings, clock);
    }

    /** On Redis's clock, and as patient. */
    static RedisStore patient(RedisServer server) {
        RedisSettings settings = new RedisSettings("test", Duration.ofSeconds(10), false, 1);
        return store(ClientProvider.of(config(server)), settings, Clock.systemUTC());
    }

    /** As patient, and each charge is in Redis when it is answered. */
    static RedisStore withoutLeases(RedisServer server) {
        RedisSettings settings = new RedisSettings("test", Duration.ofSeconds(10), false, 1, false, null);
        return store(ClientProvider.of(config(server)), settings, Clock.systemUTC());
    }

    static RedisStore store(ClientProvider source, RedisSettings settings, Clock clock) {
        return new RedisStore(source, settings, clock, Scheduler.SYSTEM, MemoryBudget.ofKeys(100_000));
    }

    /** On Redis's clock, with default settings. */
    static RedisStore instance(Config config, Clock clock) {
        RedisSettings settings = new RedisSettings("test", Duration.ofMillis(250), false, 1);
        return store(ClientProvider.of(config), settings, clock);
    }
}
