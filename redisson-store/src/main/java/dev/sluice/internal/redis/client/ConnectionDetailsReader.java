package dev.sluice.internal.redis.client;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.internal.config.settings.MisconfigurationException;
import dev.sluice.internal.redis.client.RedisEndpoint.Node;
import dev.sluice.internal.redis.client.RedisEndpoint.Topology;
import java.util.List;

/** Reads Boot 3's {@code RedisConnectionDetails} and Boot 4's {@code DataRedisConnectionDetails}. */
final class ConnectionDetailsReader {

    static final List<String> TYPES = List.of(
            "org.springframework.boot.data.redis.autoconfigure.DataRedisConnectionDetails",
            "org.springframework.boot.autoconfigure.data.redis.RedisConnectionDetails");

    private ConnectionDetailsReader() {}

    static void read(String origin, Object bean, RedisEndpoint endpoint) {
        BeanGetters details = new BeanGetters(bean);
        endpoint.username = details.find("username", String.class);
        endpoint.password = details.find("password", String.class);
        // In Boot's own order of precedence.
        for (Topology topology :
                List.of(Topology.SENTINEL, Topology.CLUSTER, Topology.MASTER_REPLICA, Topology.STANDALONE)) {
            Object servers = details.find(property(topology), Object.class);
            if (servers != null) {
                BeanGetters part = new BeanGetters(servers);
                readServers(origin, topology, servers, endpoint);
                // Boot 4 has the bundle on the details, 3.5 on their parts, and earlier lines only in properties.
                BeanGetters holder = details.has("sslBundle") ? details : part;
                if (holder.has("sslBundle")) {
                    endpoint.bundle = holder.find("sslBundle", Object.class);
                    endpoint.tls = endpoint.bundle != null;
                }
                return;
            }
        }
        throw new MisconfigurationException(origin, "it describes no server; implement getStandalone() or the like");
    }

    private static void readServers(String origin, Topology topology, Object servers, RedisEndpoint endpoint) {
        BeanGetters part = new BeanGetters(servers);
        List<?> nodes = topology == Topology.STANDALONE ? List.of(servers) : part.get("nodes", List.class);
        endpoint.locate(
                origin,
                topology,
                nodes.stream()
                        .map(BeanGetters::new)
                        .map(node -> Node.of(origin, node.find("host", String.class), node.get("port", Integer.class)))
                        .toList(),
                requireNonNullElse(part.find("database", Integer.class), 0));
        endpoint.master = part.find("master", String.class);
        endpoint.sentinelUsername = part.find("username", String.class);
        endpoint.sentinelPassword = part.find("password", String.class);
    }

    private static String property(Topology topology) {
        return switch (topology) {
            case STANDALONE -> "standalone";
            case SENTINEL -> "sentinel";
            case CLUSTER -> "cluster";
            case MASTER_REPLICA -> "masterReplica";
        };
    }
}
