package dev.sluice.internal.redis;

import static dev.sluice.internal.redis.ConnectionsTest.KEYS;
import static dev.sluice.internal.redis.ConnectionsTest.admitted;
import static dev.sluice.internal.redis.ConnectionsTest.limitsOnRedis;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.Limiter;
import dev.sluice.Limiters;
import dev.sluice.internal.entry.method.Applications;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import org.redisson.config.NameMapper;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

/** An application's own client that renames keys. */
class NameMapperTest {

    @Test
    void aNameMapperThatDependsOnTheThreadGivesAQuotaOneKey() {
        ThreadLocal<String> tenant = new InheritableThreadLocal<>();
        tenant.set("starter");
        try (RedisServer server = RedisServer.start()) {
            withMapper(server, name -> requireNonNullElse(tenant.get(), "shared") + "/" + name)
                    .run(context -> {
                        Limiter limiter = context.getBean(Limiters.class).get("test");
                        assertThat(admitted(limiter, call -> tenant.set("t" + call % 3)))
                                .isEqualTo(5 * KEYS);
                        assertThat(server.cli("KEYS", "*").lines()).allMatch(key -> key.startsWith("shared/sluice:"));
                    });
        } finally {
            tenant.remove();
        }
    }

    @Test
    void aFixedNameMapperKeepsItsPrefix() {
        try (RedisServer server = RedisServer.start()) {
            withMapper(server, "shop/"::concat).run(context -> {
                limitsOnRedis(context);
                assertThat(server.cli("KEYS", "*:test:*")).startsWith("shop/sluice:v1:application:{");
                context.getBean(Limiters.class).resetAll();
                assertThat(server.cli("KEYS", "*:test:*")).isEmpty();
            });
        }
    }

    @Test
    void aNameMapperThatNeedsATenantStopsStartUp() {
        try (RedisServer server = RedisServer.start()) {
            withMapper(server, name -> {
                        throw new IllegalStateException("no tenant is set");
                    })
                    .run(context -> assertThat(context)
                            .getFailure()
                            .rootCause()
                            .hasMessageContainingAll("NameMapper", "no tenant is set", "unchanged"));
        }
    }

    private static ApplicationContextRunner withMapper(RedisServer server, UnaryOperator<String> mapping) {
        Config config = new Config().setNameMapper(new NameMapper() {
            @Override
            public String map(String name) {
                return mapping.apply(name);
            }

            @Override
            public String unmap(String name) {
                return name.substring(name.indexOf('/') + 1);
            }
        });
        config.useSingleServer().setAddress(server.url());
        return Applications.with()
                .withPropertyValues("sluice.limits.test.rate=5/1h", "sluice.redis.timeout=10s")
                .withBean(
                        RedissonClient.class,
                        () -> Redisson.create(config),
                        bean -> bean.setDestroyMethodName("shutdown"));
    }
}
