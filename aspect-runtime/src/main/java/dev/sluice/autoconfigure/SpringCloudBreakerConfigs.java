package dev.sluice.autoconfigure;

import io.github.resilience4j.circuitbreaker.CircuitBreakerConfig;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.util.ClassUtils;
import org.springframework.util.function.SingletonSupplier;

/**
 * Reads a breaker's configurations from Spring Cloud CircuitBreaker's factories, by reflection as they have no getter.
 * A factory registers its configuration only at the first call, too late if Sluice has registered the name already.
 */
final class SpringCloudBreakerConfigs implements Function<String, List<CircuitBreakerConfig>> {

    private static final List<String> FACTORIES = List.of(
            "org.springframework.cloud.circuitbreaker.resilience4j.Resilience4JCircuitBreakerFactory",
            "org.springframework.cloud.circuitbreaker.resilience4j.ReactiveResilience4JCircuitBreakerFactory");

    /** Looked up once, since a refresh holds the planner's lock and must not wait for the bean factory's lock. */
    private final Supplier<List<Object>> factories;

    SpringCloudBreakerConfigs(ConfigurableListableBeanFactory beans) {
        ClassLoader loader = beans.getBeanClassLoader();
        this.factories = SingletonSupplier.of(() -> FACTORIES.stream()
                .filter(type -> ClassUtils.isPresent(type, loader))
                .<Object>flatMap(type -> beans.getBeanProvider(ClassUtils.resolveClassName(type, loader)).stream())
                .toList());
    }

    /** Returns the configurations for this name, followed by the factories' defaults. */
    @Override
    @SuppressWarnings("unchecked")
    public List<CircuitBreakerConfig> apply(String name) {
        Stream<@Nullable Object> named = fields("configurations").map(map -> ((Map<String, ?>) map).get(name));
        Stream<@Nullable Object> defaults =
                fields("defaultConfiguration").map(maker -> ((Function<String, ?>) maker).apply(name));
        return Stream.concat(named, defaults)
                .flatMap(holder -> field(holder, "circuitBreakerConfig"))
                .map(CircuitBreakerConfig.class::cast)
                .toList();
    }

    private Stream<Object> fields(String name) {
        return factories.get().stream().flatMap(factory -> field(factory, name));
    }

    private static Stream<Object> field(@Nullable Object owner, String name) {
        return Stream.ofNullable(owner)
                .map(DirectFieldAccessor::new)
                .filter(fields -> fields.isReadableProperty(name))
                .flatMap(fields -> Stream.ofNullable(fields.getPropertyValue(name)));
    }
}
