package dev.sluice.redis;

import java.net.URI;
import java.time.Duration;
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
        @Nullable String password) {

    /** Boot 2.7 has them under {@code spring.redis}. */
    static RedisServerProperties from(Environment environment) {
        Binder binder = Binder.get(environment);
        return binder.bind("spring.data.redis", RedisServerProperties.class)
                .orElseGet(() -> binder.bindOrCreate("spring.redis", RedisServerProperties.class));
    }

    Config toConfig() {
        // One batch is in flight at a time, so one connection and few threads carry all the traffic.
        Config config = new Config()
                .setNettyThreads(2)
                .setThreads(1)
                .setUsername(username)
                .setPassword(StringUtils.hasLength(password) ? password : null);
        config.useSingleServer()
                .setAddress(url != null ? url.toString() : "redis://" + host + ":" + port)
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
