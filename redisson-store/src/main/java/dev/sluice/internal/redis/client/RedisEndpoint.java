package dev.sluice.internal.redis.client;

import dev.sluice.internal.config.settings.MisconfigurationException;
import java.time.Duration;
import java.util.List;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.redisson.config.SslVerificationMode;
import org.springframework.util.StringUtils;

/** Where the application's Redis is, and how to sign in. Properties fill it in, and beans may then overwrite parts. */
public final class RedisEndpoint {

    public enum Topology {
        STANDALONE,
        SENTINEL,
        CLUSTER,
        MASTER_REPLICA
    }

    /** @param host an IPv6 address is in brackets */
    record Node(String host, int port) {

        /** @param origin names the setting in an error, which omits the value since that might hold a password */
        static Node of(String origin, @Nullable String host, int port) {
            String name = host == null ? "" : host.strip();
            if (!name.matches("[^\\s/@]+") || port < 1 || port > 65535) {
                throw new MisconfigurationException(origin, "it needs a host name or address, and a port up to 65535");
            }
            if (name.matches("[^:]*:[^:]*")) {
                throw new MisconfigurationException(origin, "the host has a port in it; set the port by itself");
            }
            return new Node(name.contains(":") && !name.startsWith("[") ? "[" + name + "]" : name, port);
        }

        static Node parse(String origin, String text) {
            String node = text.strip();
            if (!node.matches(".+:\\d{1,5}")) {
                throw new MisconfigurationException(origin, "write each node as host:port");
            }
            int colon = node.lastIndexOf(':');
            return of(origin, node.substring(0, colon), Integer.parseInt(node.substring(colon + 1)));
        }

        @Override
        public String toString() {
            return host + ":" + port;
        }
    }

    /** The properties or the bean that gave the nodes. */
    String origin = "";

    public Topology topology = Topology.STANDALONE;
    public List<Node> nodes = List.of();
    int database;

    @Nullable
    String username;

    @Nullable
    String password;

    @Nullable
    String master;

    @Nullable
    String sentinelUsername;

    @Nullable
    String sentinelPassword;

    boolean tls;
    SslVerificationMode verification = SslVerificationMode.STRICT;

    /** An {@code SslBundle}, a type that Boot 2.7 lacks. */
    @Nullable
    Object bundle;

    @Nullable
    String clientName;

    @Nullable
    Duration connectTimeout;

    void locate(String origin, Topology topology, List<Node> nodes, int database) {
        if (nodes.isEmpty()) {
            throw new MisconfigurationException(origin, "it has no nodes; list at least one host and port");
        }
        this.origin = origin;
        this.topology = topology;
        this.nodes = nodes;
        // A Cluster has one database, and Spring's clients ignore the setting there.
        this.database = topology == Topology.CLUSTER ? 0 : database;
    }

    /** Changes a setting that Redis rejected but Spring's own client would get past. Returns whether it did. */
    public boolean workAround(String rejection) {
        if (rejection.contains("without any password configured") && !StringUtils.hasLength(username)) {
            // A Redis without a password accepts any password for this user, which is how Lettuce signs in.
            username = "default";
            return true;
        }
        if (clientName != null && rejection.matches("(?is).*(client\\|setname|['`]client['`]).*")) {
            LogFactory.getLog(RedisEndpoint.class)
                    .warn("Redis does not allow CLIENT SETNAME, so Sluice's connections have no name");
            clientName = null;
            return true;
        }
        return false;
    }

    @Override
    public String toString() {
        return nodes + ", from " + origin;
    }
}
