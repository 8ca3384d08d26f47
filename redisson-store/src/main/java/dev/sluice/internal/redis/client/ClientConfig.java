package dev.sluice.internal.redis.client;

import static org.springframework.util.StringUtils.hasLength;
import static org.springframework.util.StringUtils.hasText;

import dev.sluice.internal.config.settings.MisconfigurationException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.redisson.config.BaseConfig;
import org.redisson.config.BaseMasterSlaveServersConfig;
import org.redisson.config.Config;
import org.redisson.config.ConstantDelay;
import org.redisson.config.ReadMode;

/** The settings of Sluice's own Redisson client. */
public final class ClientConfig {

    private ClientConfig() {}

    public static Config of(RedisEndpoint endpoint, RedisEndpoint.Topology topology) {
        // Few batches are in flight at a time, so one connection to each master and few threads carry all the traffic.
        Config config = new Config().setNettyThreads(2).setThreads(1);
        BaseConfig<?> servers = servers(endpoint, topology, config);
        Duration connect = endpoint.connectTimeout;
        servers.setRetryAttempts(0)
                .setConnectTimeout(connect != null && connect.toMillis() > 0 ? (int) connect.toMillis() : 2000)
                // Bounds a handshake that gets no response, and so the time to reconnect.
                .setTimeout(1500)
                .setPingConnectionInterval(5000)
                .setReconnectionDelay(new ConstantDelay(Duration.ofMillis(250)))
                .setClientName(hasText(endpoint.clientName) ? endpoint.clientName : null);
        RedissonVersions.setSecurity(config, servers, security(endpoint));
        return config;
    }

    private static Map<String, @Nullable Object> security(RedisEndpoint endpoint) {
        Map<String, @Nullable Object> settings = new HashMap<>();
        if (hasLength(endpoint.password)) {
            settings.put("username", emptyAsNull(endpoint.username));
            settings.put("password", endpoint.password);
        } else if (endpoint.topology == RedisEndpoint.Topology.SENTINEL && hasLength(endpoint.sentinelPassword)) {
            // Redisson signs in to Sentinel only if the master has a password. An open master takes any for "default".
            settings.put("username", "default");
            settings.put("password", "none");
        }
        if (endpoint.tls) {
            settings.put("sslVerificationMode", endpoint.verification);
            if (endpoint.bundle != null) {
                settings.putAll(TlsBundle.settings(endpoint.bundle));
            }
        }
        return settings;
    }

    private static BaseConfig<?> servers(RedisEndpoint endpoint, RedisEndpoint.Topology topology, Config config) {
        String[] addresses = endpoint.nodes.stream()
                .map(node -> (endpoint.tls ? "rediss://" : "redis://") + node)
                .toArray(String[]::new);
        if (topology == RedisEndpoint.Topology.SENTINEL && !hasText(endpoint.master)) {
            throw new MisconfigurationException(endpoint.origin, "it has nodes but no master; name one");
        }
        return switch (topology) {
            case STANDALONE ->
                config.useSingleServer()
                        .setAddress(addresses[0])
                        .setDatabase(endpoint.database)
                        .setConnectionPoolSize(1)
                        .setConnectionMinimumIdleSize(1)
                        .setSubscriptionConnectionMinimumIdleSize(0);
            case SENTINEL ->
                mastersOnly(config.useSentinelServers()
                        .setMasterName(endpoint.master)
                        .addSentinelAddress(addresses)
                        .setSentinelUsername(emptyAsNull(endpoint.sentinelUsername))
                        .setSentinelPassword(emptyAsNull(endpoint.sentinelPassword))
                        .setCheckSentinelsList(false)
                        .setScanInterval(500)
                        .setDatabase(endpoint.database));
            case CLUSTER ->
                mastersOnly(config.useClusterServers()
                        .addNodeAddress(addresses)
                        .setCheckSlotsCoverage(false)
                        .setScanInterval(1000));
            case MASTER_REPLICA ->
                mastersOnly(config.useReplicatedServers()
                        .addNodeAddress(addresses)
                        .setScanInterval(1000)
                        .setDatabase(endpoint.database));
        };
    }

    private static BaseConfig<?> mastersOnly(BaseMasterSlaveServersConfig<?> servers) {
        return servers.setReadMode(ReadMode.MASTER)
                .setMasterConnectionPoolSize(1)
                .setMasterConnectionMinimumIdleSize(1)
                .setSubscriptionConnectionMinimumIdleSize(0);
    }

    private static @Nullable String emptyAsNull(@Nullable String text) {
        return hasLength(text) ? text : null;
    }
}
