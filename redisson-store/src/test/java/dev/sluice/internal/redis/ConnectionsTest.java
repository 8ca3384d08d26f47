package dev.sluice.internal.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sluice.Decision;
import dev.sluice.Limiter;
import dev.sluice.Limiters;
import dev.sluice.internal.entry.method.Applications;
import dev.sluice.internal.store.SharedStore;
import dev.sluice.internal.store.Store;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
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
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;

/** Each way of reaching Redis, through the auto-configuration. */
@Tag("slow")
class ConnectionsTest {

    static final int KEYS = 100;

    static final String COMMANDS =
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
                                        .tryAcquire("early")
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
        Tls tls = Tls.create(folder);
        try (RedisServer server =
                cluster ? RedisServer.startSharded(tls.options()) : RedisServer.start(tls.options())) {
            tls.trustedBy(application)
                    .withPropertyValues(
                            "spring.data.redis.ssl.bundle=redis",
                            "spring.data.redis.host=127.0.0.1",
                            cluster
                                    ? "spring.data.redis.cluster.nodes=127.0.0.1:" + tls.port()
                                    : "spring.data.redis.port=" + tls.port())
                    .run(ConnectionsTest::limitsOnRedis);
            assertThat(server.cli("KEYS", "*:test:*")).isNotEmpty();
        }
    }

    @Test
    void tlsWithoutCheckingTheHostName(@TempDir Path folder) throws Exception {
        Tls tls = Tls.create(folder);
        try (RedisServer server = RedisServer.start(tls.options())) {
            var app = tls.trustedBy(application)
                    .withPropertyValues(
                            "spring.data.redis.ssl.bundle=redis",
                            "spring.data.redis.host=localhost",
                            "spring.data.redis.port=" + tls.port());
            app.run(context -> assertThat(context).getFailure().hasStackTraceContaining("check the certificates"));
            app.withPropertyValues("spring.data.redis.ssl.verify-hostname=false")
                    .run(ConnectionsTest::limitsOnRedis);
            assertThat(holdsTheUsage(server)).isTrue();
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ssl.enabled=false,ssl.bundle=",
                "ssl.enabled=false,ssl.bundle=absent",
                "ssl.bundle=",
                "url=",
                "sentinel.master=,sentinel.nodes=,cluster.nodes=",
                "username=unused,password="
            })
    void settingsThatAreEmptyOrOff(String settings) {
        try (RedisServer server = RedisServer.start()) {
            application
                    .withPropertyValues("spring.data.redis.host=127.0.0.1", "spring.data.redis.port=" + server.port())
                    .withPropertyValues(Stream.of(settings.split(","))
                            .map("spring.data.redis."::concat)
                            .toArray(String[]::new))
                    .run(ConnectionsTest::limitsOnRedis);
        }
    }

    @Test
    void theClientHasTheApplicationsClientName() {
        try (RedisServer server = RedisServer.start()) {
            application
                    .withPropertyValues("spring.data.redis.url=" + server.url(), "spring.data.redis.client-name=shop")
                    .run(context -> assertThat(server.cli("CLIENT", "LIST")).contains("name=shop"));
        }
    }

    @Test
    void theMasterIsFoundAmongItsReplicasAndFollowed() {
        try (RedisServer master = RedisServer.start("--repl-diskless-sync-delay", "0");
                RedisServer replica = RedisServer.start("--replicaof", "127.0.0.1", String.valueOf(master.port()))) {
            application
                    .withPropertyValues("spring.data.redis.masterreplica.nodes=127.0.0.1:%d,127.0.0.1:%d"
                            .formatted(replica.port(), master.port()))
                    .run(context -> {
                        limitsOnRedis(context);
                        await().until(() -> holdsTheUsage(replica));
                        master.kill();
                        Limiter limiter = context.getBean(Limiters.class).get("test");
                        assertThat(limiter.tryAcquire("other").allowed()).isTrue();
                        replica.cli("REPLICAOF", "NO", "ONE");
                        await().atMost(Duration.ofSeconds(20))
                                .until(((RedisStore) context.getBean(Store.class))::isAvailable);
                        assertThat(limiter.peek("k").allowed()).isFalse();
                    });
        }
    }

    @Test
    void aSentinelWithAPasswordBeforeAMasterWithout() throws IOException {
        try (RedisSentinel redis = new RedisSentinel("requirepass s3cret")) {
            var app = application.withPropertyValues(redis.properties());
            app.withPropertyValues("spring.data.redis.sentinel.password=s3cret").run(ConnectionsTest::limitsOnRedis);
            assertThat(holdsTheUsage(redis.master)).isTrue();
        }
    }

    @Test
    void aShardedRedisBehindOneAddressIsExactUnderTheDocumentedAcl() throws IOException {
        try (RedisServer server = RedisServer.startSharded()) {
            server.cli(("ACL SETUSER app on >pass ~sluice:* +time +scan +unlink " + COMMANDS).split(" ", -1));
            application
                    .withPropertyValues(
                            "spring.data.redis.url=redis://app:pass@127.0.0.1:" + server.port(),
                            "sluice.redis.timeout=10s",
                            "sluice.limits.test.on-store-failure=deny")
                    .run(context -> {
                        Limiters limiters = context.getBean(Limiters.class);
                        assertThat(admitted(limiters.get("test"), key -> {})).isEqualTo(5 * KEYS);
                        limiters.resetAll();
                        assertThat(server.cli("KEYS", "*:test:*")).isEmpty();
                    });
        }
    }

    @Test
    void aClusterOfOneNodeIsUsedThoughItDoesNotKnowItsOwnAddress() throws IOException {
        try (RedisServer server = RedisServer.startSharded("--cluster-announce-ip", "")) {
            application
                    .withPropertyValues(
                            "spring.data.redis.cluster.nodes=127.0.0.1:" + server.port(),
                            "sluice.redis.timeout=10s",
                            "sluice.limits.test.on-store-failure=deny")
                    .run(context -> assertThat(
                                    admitted(context.getBean(Limiters.class).get("test"), key -> {}))
                            .isEqualTo(5 * KEYS));
        }
    }

    @Test
    void aClusterOfOneNodeIgnoresTheDatabaseAndWorksUnderTheDocumentedAcl() throws IOException {
        try (RedisServer server = RedisServer.startSharded("--cluster-announce-ip", "")) {
            underTheClusterAcl(List.of(server));
        }
    }

    @Test
    @Tag("slow")
    void aClusterGivenByOneAddressIgnoresTheDatabaseAndWorksUnderTheDocumentedAcl() throws IOException {
        try (RedisCluster cluster = new RedisCluster(0)) {
            underTheClusterAcl(cluster.nodes);
        }
    }

    private void underTheClusterAcl(List<RedisServer> nodes) {
        String user = "ACL SETUSER app on >pass ~sluice:* +time +cluster|nodes +cluster|info +asking " + COMMANDS;
        nodes.forEach(node -> node.cli(user.split(" ", -1)));
        application
                .withPropertyValues(
                        "spring.data.redis.cluster.nodes=127.0.0.1:"
                                + nodes.get(0).port(),
                        "spring.data.redis.database=1",
                        "spring.data.redis.username=app",
                        "spring.data.redis.password=pass")
                .run(ConnectionsTest::limitsOnRedis);
        await().until(() -> !nodes.get(0).cli("CLIENT", "LIST").contains("user=app"));
    }

    @Test
    @Tag("slow")
    void aClusterThatIsFormedAfterStartUpIsUsed() throws IOException {
        try (RedisServer server = RedisServer.startSharded("--cluster-announce-ip", "")) {
            server.cli("CLUSTER", "FLUSHSLOTS");
            application
                    .withPropertyValues(
                            "spring.data.redis.cluster.nodes=127.0.0.1:" + server.port(),
                            "sluice.redis.timeout=10s",
                            "sluice.limits.test.on-store-failure=deny")
                    .run(context -> {
                        SharedStore store = (SharedStore) context.getBean(Store.class);
                        assertThat(store.isAvailable()).isFalse();
                        server.takeAllSlots();
                        await().until(store::isAvailable);
                        assertThat(admitted(context.getBean(Limiters.class).get("test"), key -> {}))
                                .isEqualTo(5 * KEYS);
                    });
        }
    }

    /** Twenty calls for each key, from many threads at once. */
    static long admitted(Limiter limiter, IntConsumer beforeCall) {
        ExecutorService threads = Executors.newFixedThreadPool(16);
        try {
            return IntStream.range(0, 20 * KEYS)
                    .mapToObj(i -> CompletableFuture.supplyAsync(
                            () -> {
                                beforeCall.accept(i);
                                return limiter.tryAcquire("k" + i % KEYS).allowed();
                            },
                            threads))
                    .toList()
                    .stream()
                    .filter(CompletableFuture::join)
                    .count();
        } finally {
            threads.shutdown();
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
        RedisStore store = (RedisStore) context.getBean(Store.class);
        assertThat(limiter.peek("k").allowed()).as("as last known").isFalse();
        await().until(() -> !store.isAvailable());
        await().atMost(Duration.ofSeconds(40)).until(store::isAvailable);
        assertThat(limiter.peek("k").allowed()).isFalse();
    }

    static boolean holdsTheUsage(RedisServer server) {
        return server.cli("KEYS", "*:test:*").startsWith("sluice");
    }

    static void limitsOnRedis(ApplicationContext context) {
        Limiter limiter = context.getBean(Limiters.class).get("test");
        assertThat(IntStream.range(0, 9).filter(i -> limiter.tryAcquire("k").allowed()))
                .hasSize(5);
        assertThat(((RedisStore) context.getBean(Store.class)).isAvailable()).isTrue();
    }
}
