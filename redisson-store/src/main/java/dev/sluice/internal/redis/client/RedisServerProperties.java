package dev.sluice.internal.redis.client;

import static java.util.Objects.requireNonNullElse;
import static org.springframework.util.StringUtils.hasText;

import dev.sluice.internal.config.settings.MisconfigurationException;
import dev.sluice.internal.config.settings.TextParser;
import dev.sluice.internal.redis.client.RedisEndpoint.Node;
import dev.sluice.internal.redis.client.RedisEndpoint.Topology;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.redisson.config.SslVerificationMode;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.boot.SpringBootVersion;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.core.env.Environment;

/**
 * Spring's usual Redis properties, read without Spring Data Redis.
 *
 * @param url bound as text, since the binder would escape a password's escapes again, and show it in an error
 */
public record RedisServerProperties(
        @Nullable String url,
        @DefaultValue("localhost") String host,
        @DefaultValue("6379") int port,
        int database,
        @Nullable String username,
        @Nullable String password,
        @Nullable String clientName,
        @Nullable Duration connectTimeout,
        @DefaultValue Ssl ssl,
        @DefaultValue Sentinel sentinel,
        @DefaultValue Nodes cluster,
        @DefaultValue Nodes masterreplica) {

    public record Ssl(
            @Nullable Boolean enabled,
            @Nullable String bundle,
            @DefaultValue("true") boolean verifyHostname) {
        /** Boot 2.7 writes {@code ssl: true}. */
        public static Ssl of(String enabled) {
            return new Ssl(TextParser.flag(enabled), null, true);
        }
    }

    record Sentinel(
            @Nullable String master,
            @DefaultValue List<String> nodes,
            @Nullable String username,
            @Nullable String password) {}

    record Nodes(@DefaultValue List<String> nodes) {}

    /** The running Boot version's own prefix comes first. */
    private static final List<String> PREFIXES =
            String.valueOf(SpringBootVersion.getVersion()).startsWith("2.")
                    ? List.of("spring.redis", "spring.data.redis")
                    : List.of("spring.data.redis", "spring.redis");

    public static RedisEndpoint read(Environment environment, BeanFactory beans) {
        String prefix = prefixInUse(environment).orElse(PREFIXES.get(0));
        return Binder.get(environment)
                .bindOrCreate(prefix, RedisServerProperties.class)
                .toEndpoint(prefix, beans);
    }

    static Optional<String> prefixInUse(Environment environment) {
        Binder binder = Binder.get(environment);
        return PREFIXES.stream()
                .filter(prefix ->
                        binder.bind(prefix, RedisServerProperties.class).isBound())
                .findFirst();
    }

    private RedisEndpoint toEndpoint(String prefix, BeanFactory beans) {
        RedisEndpoint endpoint = new RedisEndpoint();
        endpoint.database = database;
        endpoint.username = username;
        endpoint.password = password;
        endpoint.clientName = clientName;
        endpoint.connectTimeout = connectTimeout;
        endpoint.master = sentinel.master;
        endpoint.sentinelUsername = sentinel.username;
        endpoint.sentinelPassword = sentinel.password;
        endpoint.tls = requireNonNullElse(ssl.enabled, hasText(ssl.bundle));
        endpoint.verification = ssl.verifyHostname ? SslVerificationMode.STRICT : SslVerificationMode.CA_ONLY;
        if (url != null && !url.isBlank()) {
            applyUrl(prefix + ".url", url.strip(), endpoint);
        }
        if (endpoint.tls && ssl.bundle != null && !ssl.bundle.isBlank()) {
            endpoint.bundle = TlsBundle.named(ssl.bundle, beans);
        }

        if (hasText(sentinel.master) || !sentinel.nodes.isEmpty()) {
            locate(endpoint, prefix + ".sentinel", Topology.SENTINEL, sentinel.nodes);
        } else if (!cluster.nodes.isEmpty()) {
            locate(endpoint, prefix + ".cluster.nodes", Topology.CLUSTER, cluster.nodes);
        } else if (!masterreplica.nodes.isEmpty()) {
            locate(endpoint, prefix + ".masterreplica.nodes", Topology.MASTER_REPLICA, masterreplica.nodes);
        } else if (endpoint.nodes.isEmpty()) {
            String origin = prefix + ".host and .port";
            endpoint.locate(origin, Topology.STANDALONE, List.of(Node.of(origin, host, port)), database);
        }
        return endpoint;
    }

    private static void locate(RedisEndpoint endpoint, String origin, Topology topology, List<String> nodes) {
        List<Node> parsed = nodes.stream().map(node -> Node.parse(origin, node)).toList();
        endpoint.locate(origin, topology, parsed, endpoint.database);
    }

    /** What the URL leaves out still comes from the other properties. */
    private static void applyUrl(String origin, String url, RedisEndpoint endpoint) {
        String form = "write redis://user:password@host:6379/0, or rediss:// for TLS,"
                + " with special characters percent-encoded";
        URI uri;
        try {
            uri = new URI(url);
        } catch (URISyntaxException e) {
            // Without the cause, whose message has the password.
            throw new MisconfigurationException(origin, form);
        }
        if (uri.getHost() == null
                || !String.valueOf(uri.getScheme()).matches("(?i)rediss?")
                || !uri.getPath().matches("(/\\d{0,6})?")) {
            throw new MisconfigurationException(origin, form);
        }
        endpoint.locate(
                origin,
                Topology.STANDALONE,
                List.of(Node.of(origin, uri.getHost(), uri.getPort() < 0 ? 6379 : uri.getPort())),
                uri.getPath().length() > 1 ? Integer.parseInt(uri.getPath().substring(1)) : endpoint.database);
        endpoint.tls |= uri.getScheme().equalsIgnoreCase("rediss");
        if (uri.getUserInfo() != null) {
            String[] login = uri.getUserInfo().split(":", 2);
            endpoint.username = login.length == 2 ? login[0] : endpoint.username;
            endpoint.password = login[login.length - 1];
        }
    }
}
