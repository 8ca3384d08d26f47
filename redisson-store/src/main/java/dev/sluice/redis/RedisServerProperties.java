package dev.sluice.redis;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.settings.MisconfigurationException;
import dev.sluice.settings.Text;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.redisson.config.BaseConfig;
import org.redisson.config.BaseMasterSlaveServersConfig;
import org.redisson.config.Config;
import org.redisson.config.ConstantDelay;
import org.redisson.config.ReadMode;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.core.env.Environment;
import org.springframework.util.StringUtils;

/** Spring's usual Redis properties, read without Spring Data Redis. */
record RedisServerProperties(
        @Nullable Url url,
        @DefaultValue("localhost") String host,
        @DefaultValue("6379") int port,
        int database,
        @Nullable String username,
        @Nullable String password,
        @DefaultValue Ssl ssl,
        @Nullable Sentinel sentinel,
        @Nullable Cluster cluster) {

    public record Ssl(@Nullable Boolean enabled, @Nullable String bundle) {
        /** Boot 2.7 writes {@code ssl: true}. */
        public static Ssl of(String enabled) {
            return new Ssl(Text.flag(enabled), null);
        }

        boolean isOn() {
            return enabled != null ? enabled : bundle != null;
        }
    }

    /** Parsed here, since the binder would escape a password's escapes again. */
    public record Url(URI uri) {
        public static Url of(String text) {
            try {
                return new Url(new URI(text.strip()));
            } catch (URISyntaxException e) {
                throw new IllegalArgumentException(
                        "write redis://user:password@host:6379, with special characters percent-encoded");
            }
        }
    }

    record Sentinel(
            @Nullable String master,
            @DefaultValue List<String> nodes,
            @Nullable String username,
            @Nullable String password) {}

    record Cluster(@DefaultValue List<String> nodes) {}

    /** Boot 2.7 has them under {@code spring.redis}. */
    static RedisServerProperties from(Environment environment) {
        Binder binder = Binder.get(environment);
        return binder.bind("spring.data.redis", RedisServerProperties.class)
                .orElseGet(() -> binder.bindOrCreate("spring.redis", RedisServerProperties.class));
    }

    Config toConfig() {
        // Few batches are in flight at a time, so one connection to each master and few threads carry all the traffic.
        Config config = new Config().setNettyThreads(2).setThreads(1);
        List<String> login = url == null || url.uri.getUserInfo() == null
                ? List.of()
                : List.of(url.uri.getUserInfo().split(":", 2));
        config.setUsername(emptyAsNull(login.size() == 2 ? login.get(0) : username))
                .setPassword(emptyAsNull(login.isEmpty() ? password : login.get(login.size() - 1)));
        servers(config)
                .setRetryAttempts(0)
                .setConnectTimeout(2000)
                // Bounds a handshake that gets no answer, and so the time to reconnect.
                .setTimeout(1500)
                .setPingConnectionInterval(5000)
                .setReconnectionDelay(new ConstantDelay(Duration.ofMillis(250)));
        return config;
    }

    private BaseConfig<?> servers(Config config) {
        if (sentinel != null && !sentinel.nodes.isEmpty()) {
            if (sentinel.master == null) {
                throw new MisconfigurationException(
                        "spring.data.redis.sentinel", "it has nodes but no master; name one");
            }
            return mastersOnly(config.useSentinelServers()
                    .setMasterName(sentinel.master)
                    .addSentinelAddress(addresses(sentinel.nodes))
                    .setSentinelUsername(emptyAsNull(sentinel.username))
                    .setSentinelPassword(emptyAsNull(sentinel.password))
                    .setCheckSentinelsList(false)
                    .setScanInterval(500)
                    .setDatabase(databaseNumber()));
        }
        if (cluster != null && !cluster.nodes.isEmpty()) {
            return mastersOnly(config.useClusterServers()
                    .addNodeAddress(addresses(cluster.nodes))
                    .setCheckSlotsCoverage(false)
                    .setScanInterval(1000));
        }
        String name = url != null
                ? url.uri.getHost()
                : host.contains(":") && !host.startsWith("[") ? "[" + host + "]" : host.strip();
        if (name == null) {
            throw new MisconfigurationException(
                    "spring.data.redis.url", "it has no valid host; write redis://host:6379");
        }
        return config.useSingleServer()
                .setAddress(addresses(
                        List.of(name + ":" + (url == null ? port : url.uri.getPort() < 0 ? 6379 : url.uri.getPort())))[
                        0])
                .setDatabase(databaseNumber())
                .setConnectionPoolSize(1)
                .setConnectionMinimumIdleSize(1)
                .setSubscriptionConnectionMinimumIdleSize(0);
    }

    private static BaseConfig<?> mastersOnly(BaseMasterSlaveServersConfig<?> servers) {
        return servers.setReadMode(ReadMode.MASTER)
                .setMasterConnectionPoolSize(1)
                .setMasterConnectionMinimumIdleSize(1)
                .setSubscriptionConnectionMinimumIdleSize(0);
    }

    private String[] addresses(List<String> nodes) {
        boolean tls = ssl.isOn() || (url != null && "rediss".equalsIgnoreCase(url.uri.getScheme()));
        return nodes.stream()
                .map(node -> (tls ? "rediss://" : "redis://") + node.strip())
                .toArray(String[]::new);
    }

    private int databaseNumber() {
        String path = url == null ? "" : requireNonNullElse(url.uri.getPath(), "");
        return path.matches("/\\d{1,6}") ? Integer.parseInt(path.substring(1)) : database;
    }

    private static @Nullable String emptyAsNull(@Nullable String text) {
        return StringUtils.hasLength(text) ? text : null;
    }
}
