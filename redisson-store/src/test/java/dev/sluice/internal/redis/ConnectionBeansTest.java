package dev.sluice.internal.redis;

import static dev.sluice.internal.redis.ConnectionsTest.holdsTheUsage;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.internal.entry.method.Applications;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.data.redis.LettuceClientConfigurationBuilderCustomizer;
import org.springframework.boot.autoconfigure.data.redis.RedisAutoConfiguration;
import org.springframework.boot.autoconfigure.data.redis.RedisConnectionDetails;
import org.springframework.boot.data.redis.autoconfigure.DataRedisConnectionDetails;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.pem.PemSslStoreBundle;
import org.springframework.boot.ssl.pem.PemSslStoreDetails;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.data.redis.connection.RedisClusterConfiguration;
import org.springframework.data.redis.connection.RedisConfiguration;
import org.springframework.data.redis.connection.RedisSentinelConfiguration;
import org.springframework.data.redis.connection.RedisSocketConfiguration;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.RedisStaticMasterReplicaConfiguration;
import org.springframework.data.redis.connection.jedis.JedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** Beans that say where the application's Redis is. The properties always name another server. */
@Tag("slow")
class ConnectionBeansTest {

    private static final String HOST = "127.0.0.1";

    @AutoClose
    private final RedisServer other = RedisServer.start();

    private final ApplicationContextRunner application = Applications.with()
            .withPropertyValues("sluice.limits.test.rate=5/1h", "spring.data.redis.url=" + other.url());

    private final ApplicationContextRunner withSpringData =
            application.withConfiguration(AutoConfigurations.of(RedisAutoConfiguration.class));

    @Test
    void detailsOfOneServer() {
        try (RedisServer server = RedisServer.start()) {
            server.cli("ACL", "SETUSER", "app", "on", ">pass", "~*", "+@all");
            withSpringData
                    .withBean(RedisConnectionDetails.class, () -> new RedisConnectionDetails() {
                        @Override
                        public String getUsername() {
                            return "app";
                        }

                        @Override
                        public String getPassword() {
                            return "pass";
                        }

                        @Override
                        public Standalone getStandalone() {
                            return Standalone.of(HOST, server.port(), 4);
                        }
                    })
                    .run(context -> {
                        ConnectionsTest.limitsOnRedis(context);
                        assertThat(server.cli("CLIENT", "LIST")).containsPattern("db=4 .* user=app");
                    });
        }
    }

    @Test
    void detailsOfASentinel() throws IOException {
        record Monitor(
                int getDatabase,
                String getMaster,
                List<RedisConnectionDetails.Node> getNodes,
                String getUsername,
                String getPassword)
                implements RedisConnectionDetails.Sentinel {}
        try (RedisSentinel redis = new RedisSentinel("requirepass s3cret")) {
            var nodes = List.of(new RedisConnectionDetails.Node(HOST, redis.port));
            uses(redis.master, application.withBean(RedisConnectionDetails.class, () -> new RedisConnectionDetails() {
                @Override
                public Sentinel getSentinel() {
                    return new Monitor(0, "main", nodes, null, "s3cret");
                }
            }));
        }
    }

    @Test
    void detailsOfAClusterWithABundle(@TempDir Path folder) throws Exception {
        Tls tls = Tls.create(folder);
        try (RedisServer server = RedisServer.startSharded(tls.options())) {
            uses(server, application.withBean(RedisConnectionDetails.class, () -> new RedisConnectionDetails() {
                @Override
                public Cluster getCluster() {
                    return new Cluster() {
                        @Override
                        public List<RedisConnectionDetails.Node> getNodes() {
                            return List.of(new RedisConnectionDetails.Node(HOST, tls.port()));
                        }

                        @Override
                        public SslBundle getSslBundle() {
                            return bundle(tls);
                        }
                    };
                }
            }));
        }
    }

    @Test
    void bootFourDetailsOfAMasterAndReplicasWithABundle(@TempDir Path folder) throws Exception {
        Tls tls = Tls.create(folder);
        try (RedisServer server = RedisServer.start(tls.options())) {
            uses(server, application.withBean(DataRedisConnectionDetails.class, () -> new DataRedisConnectionDetails() {
                @Override
                public MasterReplica getMasterReplica() {
                    return () -> List.of(new DataRedisConnectionDetails.Node(HOST, tls.port()));
                }

                @Override
                public SslBundle getSslBundle() {
                    return bundle(tls);
                }
            }));
        }
    }

    @Test
    void aConfigurationBeanForBootsFactory() {
        try (RedisServer server = RedisServer.start()) {
            uses(server, withSpringData.withBean(RedisStandaloneConfiguration.class, () -> standalone(server)));
        }
    }

    @Test
    void aCustomizerOfBootsFactory(@TempDir Path folder) throws Exception {
        Tls tls = Tls.create(folder);
        try (RedisServer server = RedisServer.start(tls.options())) {
            uses(
                    server,
                    withSpringData
                            .withPropertyValues("spring.data.redis.url=redis://127.0.0.1:" + tls.port())
                            .withBean(
                                    LettuceClientConfigurationBuilderCustomizer.class,
                                    () -> builder -> builder.useSsl().disablePeerVerification()));
        }
    }

    @Test
    void theApplicationsOwnFactory() throws IOException {
        try (RedisSentinel redis = new RedisSentinel();
                RedisServer cluster = RedisServer.startSharded()) {
            RedisServer master = redis.master;
            var replicated =
                    new RedisStaticMasterReplicaConfiguration(HOST, redis.replica.port()).node(HOST, master.port());
            uses(master, withFactory(standalone(master)));
            uses(master, withFactory(replicated));
            uses(
                    master,
                    withFactory(new RedisSentinelConfiguration().master("main").sentinel(HOST, redis.port)));
            uses(cluster, withFactory(new RedisClusterConfiguration().clusterNode(HOST, cluster.port())));
            uses(
                    master,
                    application.withBean(
                            JedisConnectionFactory.class, () -> new JedisConnectionFactory(standalone(master))));
        }
    }

    @Test
    void aFactoryOnAUnixSocketStopsStartUp(@TempDir Path folder) {
        var factory = new LettuceConnectionFactory(
                new RedisSocketConfiguration(folder.resolve("redis.sock").toString()));
        factory.setEarlyStartup(false);
        application
                .withBean("redis", LettuceConnectionFactory.class, () -> factory)
                .run(context -> assertThat(context)
                        .getFailure()
                        .rootCause()
                        .hasMessageContainingAll("the bean 'redis'", "use a host and port"));
    }

    @Test
    void ofSeveralFactoriesOnlyPropertiesOrAPrimaryOneCanChoose() {
        try (RedisServer server = RedisServer.start()) {
            var several = Applications.with()
                    .withPropertyValues("sluice.limits.test.rate=5/1h")
                    .withBean(
                            "a", LettuceConnectionFactory.class, () -> new LettuceConnectionFactory(standalone(other)))
                    .withBean(
                            "b", LettuceConnectionFactory.class, () -> new LettuceConnectionFactory(standalone(other)));
            several.withPropertyValues("spring.data.redis.client-name=shop")
                    .run(context -> assertThat(context).getFailure().rootCause().hasMessageContaining("@Primary"));
            uses(server, several.withPropertyValues("spring.data.redis.url=" + server.url()));
            uses(
                    server,
                    several.withBean(
                            "c",
                            LettuceConnectionFactory.class,
                            () -> new LettuceConnectionFactory(standalone(server)),
                            bean -> bean.setPrimary(true)));
        }
    }

    private ApplicationContextRunner withFactory(RedisConfiguration configuration) {
        return withSpringData.withBean(
                LettuceConnectionFactory.class, () -> new LettuceConnectionFactory(configuration));
    }

    private void uses(RedisServer server, ApplicationContextRunner app) {
        server.cli("FLUSHALL");
        app.run(ConnectionsTest::limitsOnRedis);
        assertThat(holdsTheUsage(server)).isTrue();
        assertThat(other.cli("DBSIZE")).isEqualTo("0");
    }

    private static RedisStandaloneConfiguration standalone(RedisServer server) {
        return new RedisStandaloneConfiguration(HOST, server.port());
    }

    private static SslBundle bundle(Tls tls) {
        return SslBundle.of(
                new PemSslStoreBundle(null, PemSslStoreDetails.forCertificate("file:" + tls.certificate())));
    }
}
