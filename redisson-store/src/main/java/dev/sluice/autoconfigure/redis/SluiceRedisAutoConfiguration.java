package dev.sluice.autoconfigure.redis;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.autoconfigure.SharedStoreFactory;
import dev.sluice.internal.config.settings.MisconfigurationException;
import dev.sluice.internal.config.settings.SluiceProperties;
import dev.sluice.internal.redis.RedisSettings;
import dev.sluice.internal.redis.RedisStore;
import dev.sluice.internal.redis.client.ApplicationClient;
import dev.sluice.internal.redis.client.ClientConfig;
import dev.sluice.internal.redis.client.ClientProvider;
import dev.sluice.internal.redis.client.EndpointResolver;
import dev.sluice.internal.redis.client.RedisEndpoint;
import dev.sluice.internal.redis.client.RedissonVersions;
import dev.sluice.internal.redis.client.SingleAddressCluster;
import dev.sluice.internal.redis.client.TlsCheck;
import dev.sluice.internal.store.Scheduler;
import dev.sluice.internal.store.Store;
import java.time.Clock;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.redisson.api.RedissonClient;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;

/** Makes Redis the store, unless {@code sluice.store} says {@code memory}. */
@AutoConfiguration
public class SluiceRedisAutoConfiguration {

    /** Runs before any bean is created, since the application's own client could hit a link error first. */
    @Bean
    static BeanFactoryPostProcessor sluiceRedissonVersionCheck() {
        return beans -> RedissonVersions.verify(beans.getBeanClassLoader());
    }

    @Bean
    SharedStoreFactory sluiceRedisStoreFactory(
            ObjectProvider<RedissonClient> clients, Environment environment, ConfigurableListableBeanFactory beans) {
        return (properties, clock) -> {
            RedissonVersions.requireRecent(beans.getBeanClassLoader());
            RedisSettings settings = settings(properties, environment, beans);
            // When Redis's clock decides, cached refusals must age in real time, whatever the Clock bean says.
            Clock time = settings.clientClock() ? clock : Clock.systemUTC();
            Function<ClientProvider, RedisStore> store = source -> new RedisStore(
                    source,
                    settings,
                    time,
                    Scheduler.SYSTEM,
                    properties.memory().budget());
            RedissonClient client = clients.getIfUnique();
            if (client != null) {
                return store.apply(new ApplicationClient(client));
            }
            if (clients.stream().findAny().isPresent()) {
                throw new MisconfigurationException(
                        "The Redis store", "there are several RedissonClient beans; mark the one for Sluice @Primary");
            }
            RedisEndpoint endpoint = new EndpointResolver(environment, beans).resolve();
            LogFactory.getLog(RedisStore.class).info("Limits are kept in Redis at " + endpoint);
            return withOwnClient(endpoint, store);
        };
    }

    /** Sluice's own client is not a bean, so that it never displaces the application's or is injected there. */
    private static Store withOwnClient(RedisEndpoint endpoint, Function<ClientProvider, RedisStore> factory) {
        RedisStore store;
        try {
            store = factory.apply(
                    endpoint.topology == RedisEndpoint.Topology.CLUSTER && endpoint.nodes.size() == 1
                            ? new SingleAddressCluster(endpoint)
                            : ClientProvider.of(ClientConfig.of(endpoint, endpoint.topology)));
        } catch (MisconfigurationException e) {
            if (!endpoint.workAround(String.valueOf(e.getMessage()))) {
                throw e;
            }
            return withOwnClient(endpoint, factory);
        }

        try {
            if (!store.hasConnected()) {
                TlsCheck.verify(endpoint);
            }
            return store;
        } catch (MisconfigurationException e) {
            store.close();
            throw e;
        }
    }

    private static RedisSettings settings(
            SluiceProperties properties, Environment environment, ConfigurableListableBeanFactory beans) {
        String name = properties.namespace() != null
                ? properties.namespace()
                : environment.getProperty("spring.application.name");
        return new RedisSettings(
                requireNonNullElse(name, "application"),
                properties.redis().timeoutDuration(),
                properties.redis().clock() == SluiceProperties.TimeSource.CLIENT,
                properties.redis().instanceCount(),
                properties.redis().leases(),
                StringUtils.hasText(name) ? null : applicationClass(beans));
    }

    /** Identifies an unnamed application. Unlike its limits or its jar, the class is the same in every deploy. */
    private static @Nullable String applicationClass(ConfigurableListableBeanFactory beans) {
        return Stream.of(SpringBootConfiguration.class, EnableAutoConfiguration.class)
                .flatMap(annotation -> Stream.of(beans.getBeanNamesForAnnotation(annotation)))
                .map(beans::getType)
                .filter(Objects::nonNull)
                .map(type -> ClassUtils.getUserClass(type).getName())
                .findFirst()
                .orElse(null);
    }
}
