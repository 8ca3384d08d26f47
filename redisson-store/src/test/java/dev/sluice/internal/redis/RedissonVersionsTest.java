package dev.sluice.internal.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.internal.entry.method.Applications;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

/** Other versions of Redisson's jars, which the build copies to {@code target/redisson}. */
@Tag("slow")
class RedissonVersionsTest {

    @ParameterizedTest
    @ValueSource(strings = {"3.49.0", "3.52.0"})
    void limitsWorkOnRedissonThree(String version, @TempDir Path folder) throws Exception {
        List<URL> classPath = new ArrayList<>(List.of(jar("redisson-" + version)));
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            if (!Path.of(entry).getFileName().toString().startsWith("redisson-4")) {
                classPath.add(Path.of(entry).toUri().toURL());
            }
        }
        Thread thread = Thread.currentThread();
        ClassLoader usual = thread.getContextClassLoader();
        try (var loader = new URLClassLoader(classPath.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
            thread.setContextClassLoader(loader);
            Callable<?> applications = (Callable<?>) loader.loadClass(EachKindOfClient.class.getName())
                    .getConstructor(Path.class)
                    .newInstance(folder);
            assertThat(applications.call()).isEqualTo(version);
        } finally {
            thread.setContextClassLoader(usual);
        }
    }

    @Test
    void aModuleOfAnotherMajorVersionStopsStartUp() throws IOException {
        URL[] module = {jar("redisson-spring-data-35-3.52.0")};
        try (var loader = new URLClassLoader(module, getClass().getClassLoader())) {
            Applications.with()
                    .withClassLoader(loader)
                    .withPropertyValues("sluice.store=memory")
                    .run(context -> assertThat(context)
                            .getFailure()
                            .hasMessageContainingAll(
                                    "redisson-spring-data-35 3.52.0 does not work with Redisson 4",
                                    "org.redisson:redisson:3.52.0"));
        }
    }

    private static URL jar(String name) throws IOException {
        return Path.of("target", "redisson", name + ".jar").toUri().toURL();
    }

    /** Returns the version of Redisson that it ran on. */
    public record EachKindOfClient(Path folder) implements Callable<String> {
        @Override
        public String call() throws Exception {
            ApplicationContextRunner application =
                    Applications.with().withPropertyValues("sluice.limits.test.rate=5/1h");
            Tls tls = Tls.create(folder);
            try (RedisServer server = RedisServer.startSharded(tls.options());
                    RedisSentinel sentinel = new RedisSentinel("requirepass s3cret")) {
                server.cli("ACL", "SETUSER", "app", "on", ">pass", "~*", "+@all");
                tls.trustedBy(application)
                        .withPropertyValues(
                                "spring.data.redis.cluster.nodes=127.0.0.1:" + tls.port(),
                                "spring.data.redis.ssl.bundle=redis",
                                "spring.data.redis.username=app",
                                "spring.data.redis.password=pass")
                        .run(context -> {
                            ConnectionsTest.limitsOnRedis(context);
                            assertThat(server.cli("CLIENT", "LIST")).contains("user=app");
                        });
                application
                        .withPropertyValues(sentinel.properties())
                        .withPropertyValues("spring.data.redis.sentinel.password=s3cret")
                        .run(ConnectionsTest::limitsOnRedis);

                Config config = new Config();
                config.useSingleServer().setAddress(server.url());
                application
                        .withPropertyValues("sluice.namespace=other")
                        .withBean(
                                RedissonClient.class,
                                () -> Redisson.create(config),
                                bean -> bean.setDestroyMethodName("shutdown"))
                        .run(ConnectionsTest::limitsOnRedis);
            }
            return Redisson.class.getPackage().getImplementationVersion();
        }
    }
}
