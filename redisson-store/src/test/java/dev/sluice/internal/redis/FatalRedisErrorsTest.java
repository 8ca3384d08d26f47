package dev.sluice.internal.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sluice.internal.config.settings.MisconfigurationException;
import dev.sluice.internal.entry.method.Applications;
import dev.sluice.internal.store.Store;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

/** Settings that can never reach Redis stop start-up, and no message shows the password. */
@ExtendWith(OutputCaptureExtension.class)
@Tag("slow")
class FatalRedisErrorsTest {

    private static final String PASSWORD = "hunter2";

    private final CapturedOutput log;

    FatalRedisErrorsTest(CapturedOutput log) {
        this.log = log;
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            CONFIG SET requirepass right  | password=hunter2                             | WRONGPASS
            CONFIG SET requirepass right  | database=0                                   | NOAUTH
            CONFIG SET requirepass right  | password=hunter2 cluster.nodes=ADDRESS       | WRONGPASS
            CONFIG SET requirepass right  | password=hunter2 masterreplica.nodes=ADDRESS | WRONGPASS
            PING                          | database=99                                  | choose a database
            PING                          | host=ADDRESS                                 | set the port by itself
            PING                          | cluster.nodes=ADDRESS                        | not cluster.nodes
            ACL SETUSER default -evalsha  | database=0                                   | grant the user
            ACL SETUSER default -set      | database=0                                   | grant the user
            ACL SETUSER default resetkeys | database=0                                   | grant the user
            PING                          | url=redis://:hunter2^@ADDRESS                | percent-encoded
            PING                          | url=http://:hunter2@ADDRESS                  | write redis://
            PING                          | url=redis://:hunter2@ADDRESS/db              | write redis://
            PING                          | cluster.nodes=redis://:hunter2@ADDRESS       | a host name
            PING                          | cluster.nodes=127.0.0.1                      | host:port
            PING                          | sentinel.master=main                         | it has no nodes
            PING                          | sentinel.nodes=ADDRESS                       | no master
            PING                          | ssl.enabled=true                             | does not use TLS
            """)
    void oneServer(String command, String settings, String message) {
        try (RedisServer server = RedisServer.start()) {
            server.cli(command.split(" ", -1));
            stops(at(server.port(), settings.replace("ADDRESS", "127.0.0.1:" + server.port())), message);
        }
    }

    @Test
    void sentinel() throws IOException {
        try (RedisSentinel redis = new RedisSentinel("requirepass right")) {
            String nodes = "sentinel.nodes=127.0.0.1:" + redis.port;
            stops(at(redis.port, nodes + " sentinel.master=main"), "NOAUTH");
            stops(at(redis.port, nodes + " sentinel.master=main sentinel.password=hunter2"), "WRONGPASS");
            stops(at(redis.port, nodes + " sentinel.master=typo sentinel.password=right"), "sentinel.master");
            stops(at(redis.port, "password=right"), "sentinel.nodes");
            stops(at(redis.replica.port(), "database=0"), "read-only replica");
        }
    }

    @Test
    void oneNodeOfACluster() throws IOException {
        try (RedisCluster cluster = new RedisCluster(0)) {
            int port = cluster.nodes.get(0).port();
            stops(at(port, "database=0"), "set cluster.nodes");
            stops(at(port, "database=1"), "choose a database");
        }
    }

    @Test
    void tls(@TempDir Path folder) throws Exception {
        Tls tls = Tls.create(folder);
        try (RedisServer server = RedisServer.start(tls.options())) {
            stops(at(tls.port(), "password=hunter2"), "requires TLS");
            stops(at(tls.port(), "ssl.enabled=true"), "check the certificates");
            server.cli("CONFIG", "SET", "tls-auth-clients", "yes");
            stops(tls.trustedBy(at(tls.port(), "ssl.bundle=redis")), "check the certificates");
        }
    }

    @Test
    void aRedisThatWasDownAtStartUpAndThenRejectsIsLogged() {
        try (RedisServer server = RedisServer.start("--requirepass", "right")) {
            server.kill();
            at(server.port(), "password=hunter2").run(context -> {
                assertThat(context).hasNotFailed();
                server.restart();
                await().until(() -> log.getAll().contains("Redis rejects Sluice: WRONGPASS"));

                server.cli("-a", "right", "CONFIG", "SET", "requirepass", PASSWORD);
                await().until(((RedisStore) context.getBean(Store.class))::isAvailable);
                assertThat(log.getAll())
                        .containsOnlyOnce("Redis rejects Sluice")
                        .doesNotContain(PASSWORD);
            });
        }
    }

    @ParameterizedTest
    @CsvSource({"PING, password=hunter2", "ACL SETUSER default -client, client-name=shop"})
    void whatSpringsOwnClientGetsAwayWithStopsNothing(String command, String setting) {
        try (RedisServer server = RedisServer.start()) {
            server.cli(command.split(" ", -1));
            at(server.port(), setting)
                    .withPropertyValues("sluice.limits.test.rate=5/1h")
                    .run(ConnectionsTest::limitsOnRedis);
        }
    }

    @Test
    void aFullRedisIsOnlyAnOutage() {
        try (RedisServer server = RedisServer.start("--maxmemory", "1")) {
            at(server.port(), "database=0").run(context -> assertThat(context).hasNotFailed());
        }
    }

    private static ApplicationContextRunner at(int port, String settings) {
        return Applications.with()
                .withPropertyValues(Stream.of(("host=127.0.0.1 port=" + port + " " + settings).split(" "))
                        .map("spring.data.redis."::concat)
                        .toArray(String[]::new));
    }

    private void stops(ApplicationContextRunner application, String message) {
        application.run(context -> assertThat(context)
                .getFailure()
                .rootCause()
                .isInstanceOf(MisconfigurationException.class)
                .hasMessageContaining(message)
                .hasMessageNotContaining(PASSWORD));
        assertThat(log.getAll()).doesNotContain(PASSWORD);
    }
}
