package dev.sluice.redis;

import dev.sluice.settings.MisconfigurationException;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.redisson.config.Config;
import org.redisson.config.ConstantDelay;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.core.env.Environment;
import org.springframework.util.StringUtils;

/** Spring's usual Redis properties, read without Spring Data Redis. */
record RedisServerProperties(
        @Nullable URI url,
        @DefaultValue("localhost") String host,
        @DefaultValue("6379") int port,
        int database,
        @Nullable String username,
        @Nullable String password,
        @DefaultValue Ssl ssl,
        @Nullable Nodes sentinel,
        @Nullable Nodes cluster) {

    public record Ssl(boolean enabled) {
        /** Boot 2.7 writes {@code ssl: true}. */
        public static Ssl of(String enabled) {
            return new Ssl(Boolean.parseBoolean(enabled.strip()));
        }
    }

    record Nodes(List<String> nodes) {}

    /** Boot 2.7 has them under {@code spring.redis}. */
    static RedisServerProperties from(Environment environment) {
        Binder binder = Binder.get(environment);
        return binder.bind("spring.data.redis", RedisServerProperties.class)
                .orElseGet(() -> binder.bindOrCreate("spring.redis", RedisServerProperties.class));
    }

    Config toConfig() {
        if (sentinel != null || cluster != null) {
            throw new MisconfigurationException(
                    "The Redis store", "Sentinel and Cluster are not supported; use a single server");
        }
        // One batch is in flight at a time, so one connection and few threads carry all the traffic.
        Config config = new Config()
                .setNettyThreads(2)
                .setThreads(1)
                .setUsername(username)
                .setPassword(StringUtils.hasLength(password) ? password : null);
        config.useSingleServer()
                .setAddress(url != null ? url.toString() : (ssl.enabled ? "rediss://" : "redis://") + host + ":" + port)
                .setDatabase(database)
                .setConnectionPoolSize(1)
                .setConnectionMinimumIdleSize(1)
                .setSubscriptionConnectionMinimumIdleSize(0)
                .setRetryAttempts(0)
                .setConnectTimeout(2000)
                .setReconnectionDelay(new ConstantDelay(Duration.ofMillis(250)));
        return config;
    }
}
