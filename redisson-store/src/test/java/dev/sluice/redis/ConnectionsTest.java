package dev.sluice.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sluice.Decision;
import dev.sluice.Limiter;
import dev.sluice.Limiters;
import dev.sluice.aop.Applications;
import dev.sluice.store.Store;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.client.codec.Codec;
import org.redisson.codec.JsonJacksonCodec;
import org.redisson.codec.Kryo5Codec;
import org.redisson.config.Config;
import org.springframework.beans.BeanUtils;
import org.springframework.boot.actuate.health.HealthIndicator;
import org.springframework.boot.actuate.health.Status;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.ssl.SslAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;

/** Each way of reaching Redis, through the auto-configuration. */
class ConnectionsTest {

    private static final String COMMANDS =
            "+evalsha +eval +script|load +mget +set +del +pttl +pexpire +zadd +zremrangebyscore +zcard +hget +hset +hdel +hgetall +ping +select";

    private final ApplicationContextRunner application =
            Applications.with().withPropertyValues("sluice.limits.test.rate=5/1h");

    @Test
    void aUserWithOnlyTheDocumentedCommands() {
        try (RedisServer server = RedisServer.start()) {
            server.cli(("ACL SETUSER app on >p@ss ~sluice:* " + COMMANDS).split(" ", -1));
            var app = application.withPropertyValues(
                    "spring.data.redis.url=redis://app:p%40ss@127.0.0.1:" + server.port() + "/2");
            app.run(context -> assertThat(context).getFailure().hasStackTraceContaining("sluice.redis.clock"));
            app.withPropertyValues("sluice.redis.clock=client").run(ConnectionsTest::limitsOnRedis);
            assertThat(server.cli("INFO", "keyspace")).contains("db2:").doesNotContain("db0:");
        }
    }

    @ParameterizedTest
    @ValueSource(classes = {Kryo5Codec.class, JsonJacksonCodec.class})
    void theApplicationsOwnClientWithItsOwnCodec(Class<? extends Codec> codec) {
        try (RedisServer server = RedisServer.start("--requirepass", "secret")) {
            Config config = new Config().setPassword("secret").setCodec(BeanUtils.instantiateClass(codec));
            config.useSingleServer().setAddress(server.url());
            application
                    .withBean(
                            RedissonClient.class,
                            () -> Redisson.create(config),
                            bean -> bean.setDestroyMethodName("shutdown"))
                    .run(context -> {
                        limitsOnRedis(context);
                        server.kill();
                        HealthIndicator health = context.getBean(HealthIndicator.class);
                        context.getBean(Limiters.class).get("test").tryAcquire("other");
                        assertThat(health.health().getStatus()).isEqualTo(Status.UP);
                        assertThat(health.health().getDetails()).containsEntry("available", false);
                    });
        }
    }

    @Test
    void anApplicationStartsWhileRedisIsSilentAndUsesItLater() {
        try (RedisServer server = RedisServer.start()) {
            server.freeze();
            application
                    .withPropertyValues("spring.data.redis.url=" + server.url())
                    .run(context -> {
                        assertThat(context.getBean(Limiters.class)
                                        .get("test")
                                        .tryAcquire("k")
                                        .allowed())
                                .isTrue();
                        server.thaw();
                        await().until(((RedisStore) context.getBean(Store.class))::isAvailable);
                        limitsOnRedis(context);
                        assertThat(holdsTheUsage(server)).isTrue();
                    });
        }
    }

    @Test
    void aResetDuringAnOutageAppliesAtOnceAndReachesRedisLater() {
        try (RedisServer server = RedisServer.start()) {
            application
                    .withPropertyValues("spring.data.redis.url=" + server.url())
                    .run(context -> {
                        Limiter limiter = context.getBean(Limiters.class).get("test");
                        limitsOnRedis(context);
                        server.freeze();
                        limiter.tryAcquire("local", 5);

                        assertThat(List.of(limiter.reset("k"), limiter.reset("local")))
                                .allMatch(Decision::allowed);
                        assertThat(limiter.peek("local").remaining()).isEqualTo(5);

                        server.thaw();
                        await().until(((RedisStore) context.getBean(Store.class))::isAvailable);
                        await().until(() -> limiter.peek("k").remaining() == 5);
                    });
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void tlsWithABundle(boolean cluster, @TempDir Path folder) throws Exception {
        String key = folder.resolve("key.pem").toString();
        String certificate = folder.resolve("certificate.pem").toString();
        Process openssl = new ProcessBuilder(
                        "openssl",
                        "req",
                        "-x509",
                        "-newkey",
                        "rsa:2048",
                        "-nodes",
                        "-subj",
                        "/CN=test",
                        "-addext",
                        "subjectAltName=IP:127.0.0.1",
                        "-keyout",
                        key,
                        "-out",
                        certificate)
                .start();
        assertThat(openssl.waitFor()).isZero();
        int port = RedisServer.freePort();
        try (RedisServer server = RedisServer.start(
                "--tls-port",
                String.valueOf(port),
                "--tls-cert-file",
                certificate,
                "--tls-key-file",
                key,
                "--tls-auth-clients",
                "no",
                "--tls-ca-cert-file",
                certificate,
                "--tls-cluster",
                "yes",
                "--cluster-enabled",
                cluster ? "yes" : "no",
                "--cluster-announce-ip",
                "127.0.0.1",
                "--cluster-port",
                String.valueOf(RedisServer.freePort()))) {
            if (cluster) {
                server.cli(Stream.concat(
                                Stream.of("CLUSTER", "ADDSLOTS"),
                                IntStream.range(0, 16384).mapToObj(String::valueOf))
                        .toArray(String[]::new));
                await().until(() -> server.cli("CLUSTER", "INFO").contains("cluster_state:ok"));
            }
            application
                    .withConfiguration(AutoConfigurations.of(SslAutoConfiguration.class))
                    .withPropertyValues(
                            "spring.ssl.bundle.pem.redis.truststore.certificate=file:" + certificate,
                            "spring.data.redis.ssl.bundle=redis",
                            "spring.data.redis.host=127.0.0.1",
                            cluster
                                    ? "spring.data.redis.cluster.nodes=127.0.0.1:" + port
                                    : "spring.data.redis.port=" + port)
                    .run(ConnectionsTest::limitsOnRedis);
            assertThat(server.cli("KEYS", "*:test:*")).isNotEmpty();
        }
    }

    @Test
    void sentinelKeepsTheCountThroughAFailover() throws IOException {
        try (RedisSentinel redis = new RedisSentinel()) {
            application
                    .withPropertyValues(redis.properties())
                    .run(context -> survives(context, List.of(redis.master), List.of(redis.replica)));
        }
    }

    @Test
    void aClusterKeepsTheCountThroughAFailover() throws IOException {
        try (RedisCluster cluster = new RedisCluster(1)) {
            application
                    .withPropertyValues(cluster.property())
                    .run(context -> survives(context, cluster.nodes.subList(0, 3), cluster.nodes.subList(3, 6)));
        }
    }

    private static void survives(ApplicationContext context, List<RedisServer> masters, List<RedisServer> replicas) {
        limitsOnRedis(context);
        await().until(() -> replicas.stream().anyMatch(ConnectionsTest::holdsTheUsage));
        masters.stream().filter(ConnectionsTest::holdsTheUsage).forEach(RedisServer::kill);
        Limiter limiter = context.getBean(Limiters.class).get("test");
        assertThat(limiter.peek("k").allowed()).as("locally").isTrue();
        await().atMost(Duration.ofSeconds(40)).until(() -> !limiter.peek("k").allowed());
    }

    private static boolean holdsTheUsage(RedisServer server) {
        return server.cli("KEYS", "*:test:*").startsWith("sluice");
    }

    private static void limitsOnRedis(ApplicationContext context) {
        Limiter limiter = context.getBean(Limiters.class).get("test");
        assertThat(IntStream.range(0, 9).filter(i -> limiter.tryAcquire("k").allowed()))
                .hasSize(5);
        assertThat(((RedisStore) context.getBean(Store.class)).isAvailable()).isTrue();
    }
}
