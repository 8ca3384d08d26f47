package dev.sluice.internal.redis.client;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.internal.config.settings.MisconfigurationException;
import dev.sluice.internal.redis.client.RedisEndpoint.Node;
import dev.sluice.internal.redis.client.RedisEndpoint.Topology;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.redisson.config.SslVerificationMode;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.data.redis.connection.RedisClusterConfiguration;
import org.springframework.data.redis.connection.RedisConfiguration;
import org.springframework.data.redis.connection.RedisNode;
import org.springframework.data.redis.connection.RedisPassword;
import org.springframework.data.redis.connection.RedisSentinelConfiguration;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.RedisStaticMasterReplicaConfiguration;

/** Reads Spring Data's connection factory for Lettuce or Jedis. Loaded only if there is one. */
final class ConnectionFactoryReader {

    private final Object bean;
    private final BeanGetters factory;

    ConnectionFactoryReader(Object bean) {
        this.bean = requireNonNullElse(AopProxyUtils.getSingletonTarget(bean), bean);
        this.factory = new BeanGetters(this.bean);
    }

    /** Reads the options that a customizer can set even on a factory that Boot created. */
    void readOptions(RedisEndpoint endpoint) {
        endpoint.tls |= factory.get("useSsl", Boolean.class);
        String name = factory.find("clientName", String.class);
        if (name != null) {
            endpoint.clientName = name;
        }
        Object mode = factory.find("clientConfiguration.verifyMode", Object.class);
        if (String.valueOf(mode).equals("CA")) {
            endpoint.verification = SslVerificationMode.CA_ONLY;
        } else if (Boolean.FALSE.equals(factory.find("verifyPeer", Boolean.class))) {
            endpoint.verification = SslVerificationMode.NONE;
        }
    }

    void readServers(String origin, RedisEndpoint endpoint) {
        endpoint.tls = factory.get("useSsl", Boolean.class);
        List<Node> before = endpoint.nodes;
        RedisConfiguration configuration = configuration();
        if (configuration instanceof RedisSentinelConfiguration sentinel) {
            endpoint.locate(origin, Topology.SENTINEL, nodes(origin, sentinel.getSentinels()), sentinel.getDatabase());
            endpoint.master =
                    sentinel.getMaster() == null ? null : sentinel.getMaster().getName();
            endpoint.sentinelUsername = sentinel.getSentinelUsername();
            endpoint.sentinelPassword = text(sentinel.getSentinelPassword());
        } else if (configuration instanceof RedisClusterConfiguration cluster) {
            endpoint.locate(origin, Topology.CLUSTER, nodes(origin, cluster.getClusterNodes()), 0);
        } else if (configuration instanceof RedisStaticMasterReplicaConfiguration replicated) {
            List<Node> nodes = replicated.getNodes().stream()
                    .map(node -> Node.of(origin, node.getHostName(), node.getPort()))
                    .toList();
            endpoint.locate(origin, Topology.MASTER_REPLICA, nodes, replicated.getDatabase());
        } else if (configuration instanceof RedisStandaloneConfiguration server) {
            Node node = Node.of(origin, server.getHostName(), server.getPort());
            endpoint.locate(origin, Topology.STANDALONE, List.of(node), server.getDatabase());
        } else {
            throw new MisconfigurationException(
                    origin,
                    "Sluice cannot connect by a " + configuration.getClass().getSimpleName()
                            + "; use a host and port, or define a RedissonClient bean");
        }
        RedisConfiguration.WithPassword login = (RedisConfiguration.WithPassword) configuration;
        // A factory without a password may use a credentials provider. For the same server, keep the properties' login.
        if (login.getPassword().isPresent() || !before.equals(endpoint.nodes)) {
            endpoint.username = login.getUsername();
            endpoint.password = text(login.getPassword());
        }
    }

    private RedisConfiguration configuration() {
        // No getter gives a master/replica configuration. Behind a scoped proxy the field is null.
        if (new DirectFieldAccessor(bean).getPropertyValue("configuration") instanceof RedisConfiguration given) {
            return given;
        }
        for (String property : List.of("sentinelConfiguration", "clusterConfiguration", "socketConfiguration")) {
            RedisConfiguration found = factory.find(property, RedisConfiguration.class);
            if (found != null) {
                return found;
            }
        }
        return factory.get("standaloneConfiguration", RedisConfiguration.class);
    }

    private static List<Node> nodes(String origin, Collection<RedisNode> nodes) {
        return nodes.stream()
                .map(node -> Node.of(origin, node.getHost(), requireNonNullElse(node.getPort(), 0)))
                .toList();
    }

    private static @Nullable String text(RedisPassword password) {
        return password.map(String::new).orElse(null);
    }
}
