package dev.sluice.internal.redis.client;

import dev.sluice.internal.config.settings.MisconfigurationException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.beans.factory.NoSuchBeanDefinitionException;
import org.springframework.beans.factory.NoUniqueBeanDefinitionException;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.NamedBeanHolder;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;

/** Finds the application's Redis as Boot does: a connection factory wins, then connection details, then properties. */
public record EndpointResolver(Environment environment, ConfigurableListableBeanFactory beans) {

    private static final String SPRING_DATA = "org.springframework.data.redis.connection.";
    private static final List<String> FACTORIES =
            List.of(SPRING_DATA + "lettuce.LettuceConnectionFactory", SPRING_DATA + "jedis.JedisConnectionFactory");

    public RedisEndpoint resolve() {
        RedisEndpoint endpoint = RedisServerProperties.read(environment, beans);
        Optional<NamedBeanHolder<?>> details = ConnectionDetailsReader.TYPES.stream()
                .flatMap(type -> primary(type, false).stream())
                .filter(bean -> !isMadeByBoot(bean))
                .findFirst();
        details.ifPresent(bean -> ConnectionDetailsReader.read(origin(bean), bean.getBeanInstance(), endpoint));

        boolean located = details.isPresent()
                || endpoint.topology != RedisEndpoint.Topology.STANDALONE
                || RedisServerProperties.prefixInUse(environment)
                        .filter(prefix -> Stream.of(".url", ".host", ".port")
                                .anyMatch(name -> environment.containsProperty(prefix + name)))
                        .isPresent();
        primary(SPRING_DATA + "RedisConnectionFactory", located)
                .filter(bean -> FACTORIES.stream()
                        .anyMatch(name -> load(name)
                                .filter(type -> type.isInstance(bean.getBeanInstance()))
                                .isPresent()))
                .ifPresent(bean -> {
                    ConnectionFactoryReader factory = new ConnectionFactoryReader(bean.getBeanInstance());
                    if (!isMadeByBoot(bean) || exists(SPRING_DATA + "RedisConfiguration")) {
                        factory.readServers(origin(bean), endpoint);
                    }
                    factory.readOptions(endpoint);
                });
        return endpoint;
    }

    /** @param optional whether to return empty, rather than throw, if there are several beans and no primary */
    private Optional<NamedBeanHolder<?>> primary(String typeName, boolean optional) {
        try {
            return load(typeName).filter(type -> exists(typeName)).map(beans::resolveNamedBean);
        } catch (NoUniqueBeanDefinitionException e) {
            if (optional) {
                return Optional.empty();
            }
            throw new MisconfigurationException(
                    "The Redis store",
                    "there are several " + ClassUtils.getShortName(typeName)
                            + " beans; mark the one for Sluice @Primary");
        }
    }

    private boolean exists(String typeName) {
        return load(typeName)
                .flatMap(type -> beans.getBeanProvider(type).stream().findAny())
                .isPresent();
    }

    private Optional<Class<?>> load(String typeName) {
        ClassLoader loader = beans.getBeanClassLoader();
        return ClassUtils.isPresent(typeName, loader)
                ? Optional.of(ClassUtils.resolveClassName(typeName, loader))
                : Optional.empty();
    }

    /** A bean that Boot created only repeats the settings that have already been read. */
    private boolean isMadeByBoot(NamedBeanHolder<?> bean) {
        try {
            String maker = beans.getMergedBeanDefinition(bean.getBeanName()).getFactoryBeanName();
            return maker != null && maker.startsWith("org.springframework.boot.");
        } catch (NoSuchBeanDefinitionException registeredAsAnInstance) {
            return false;
        }
    }

    private static String origin(NamedBeanHolder<?> bean) {
        return "the bean '" + bean.getBeanName() + "'";
    }
}
