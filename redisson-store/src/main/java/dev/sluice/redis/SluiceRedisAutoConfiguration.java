package dev.sluice.redis;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.autoconfigure.SharedStoreFactory;
import dev.sluice.settings.MisconfigurationException;
import dev.sluice.settings.SluiceProperties;
import dev.sluice.store.Scheduler;
import java.time.Clock;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;

/** Makes Redis the store, unless {@code sluice.store} says {@code memory}. */
@AutoConfiguration
public class SluiceRedisAutoConfiguration {

    @Bean
    SharedStoreFactory sluiceRedisStoreFactory(
            ObjectProvider<RedissonClient> clients, Environment environment, BeanFactory beans) {
        return (properties, clock) -> {
            // Sluice's own client is no bean, so it never displaces or satisfies the application's.
            RedissonClient own = clients.getIfUnique();
            if (own == null && clients.stream().findAny().isPresent()) {
                throw new MisconfigurationException(
                        "The Redis store", "there are several RedissonClient beans; mark the one for Sluice @Primary");
            }
            RedisSource source = own != null ? () -> own : RedisSource.of(config(environment, beans));
            String namespace = requireNonNullElse(
                    properties.namespace(), environment.getProperty("spring.application.name", "application"));
            boolean clientClock = properties.redis().clock() == SluiceProperties.TimeSource.CLIENT;
            RedisSettings settings = new RedisSettings(
                    namespace,
                    properties.redis().answerTime(),
                    clientClock,
                    properties.redis().fleetSize());
            // On Redis's time, remembered refusals must age as fast as that does.
            return new RedisStore(
                    source,
                    settings,
                    clientClock ? clock : Clock.systemUTC(),
                    Scheduler.SYSTEM,
                    properties.memory().budget());
        };
    }

    private static Config config(Environment environment, BeanFactory beans) {
        RedisServerProperties server = RedisServerProperties.from(environment);
        Config config = server.toConfig();
        String bundle = server.ssl().bundle();
        if (bundle != null) {
            TlsBundle.apply(bundle, config, beans);
        }
        return config;
    }
}
