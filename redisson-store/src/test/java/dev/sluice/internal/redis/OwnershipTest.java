package dev.sluice.internal.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.sluice.Limiters;
import dev.sluice.internal.entry.method.Applications;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ApplicationContext;

/** Applications without a name on one Redis, under the documented ACL. */
class OwnershipTest {

    private static final String OWNER = "sluice:v1:application:owner";

    @SpringBootConfiguration
    static class Shop {}

    @SpringBootConfiguration
    static class Billing {}

    @AutoClose
    private final RedisServer server = RedisServer.start();

    @BeforeEach
    void addUser() {
        server.cli(("ACL SETUSER app on >pass ~sluice:* +time " + ConnectionsTest.COMMANDS).split(" ", -1));
    }

    @Test
    void oneApplicationKeepsItsKeysAcrossInstancesAndDeploys() {
        application(Shop.class).run(first -> {
            ConnectionsTest.limitsOnRedis(first);
            application(Shop.class)
                    .withPropertyValues("sluice.limits.added.rate=1/1h", "sluice.limits.test.rate=7/1h")
                    .run(next -> assertThat(remaining(next)).isEqualTo(2));
        });
        assertThat(server.cli("KEYS", "*:test:*")).startsWith("sluice:v1:application:{");
        assertThat(Long.parseLong(server.cli("TTL", OWNER))).isPositive();
    }

    @Test
    void anotherIsAskedForAName() {
        application(Shop.class).run(ConnectionsTest::limitsOnRedis);

        application(Billing.class)
                .run(context -> assertThat(context)
                        .getFailure()
                        .rootCause()
                        .hasMessageContainingAll(Shop.class.getName(), "set spring.application.name"));
        application(Shop.class).run(context -> assertThat(remaining(context)).isZero());
    }

    @ParameterizedTest
    @ValueSource(strings = {"spring.application.name", "sluice.namespace"})
    void aNameSettlesIt(String property) {
        application(Shop.class).run(ConnectionsTest::limitsOnRedis);

        application(Billing.class)
                .withPropertyValues(property + "=billing")
                .run(context -> assertThat(remaining(context)).isEqualTo(5));
        application(Billing.class)
                .withPropertyValues(property + "=application")
                .run(context -> assertThat(remaining(context)).isZero());
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void aLostChargeIsMadeAgainAndALaterConflictIsLogged(CapturedOutput log) {
        application(Shop.class).run(context -> {
            server.cli("FLUSHALL");
            await().until(() -> server.cli("GET", OWNER).equals(Shop.class.getName()));

            server.cli("SET", OWNER, "com.example.Other");
            await().until(() -> log.getAll().contains("another application without a name, com.example.Other"));
        });
    }

    private ApplicationContextRunner application(Class<?> main) {
        return Applications.with(main)
                .withPropertyValues(
                        "sluice.limits.test.rate=5/1h",
                        "spring.data.redis.url=redis://app:pass@127.0.0.1:" + server.port());
    }

    private static long remaining(ApplicationContext context) {
        return context.getBean(Limiters.class).get("test").peek("k").remaining();
    }
}
