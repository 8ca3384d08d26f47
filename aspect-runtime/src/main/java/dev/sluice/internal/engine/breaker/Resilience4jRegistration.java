package dev.sluice.internal.engine.breaker;

import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.circuitbreaker.CircuitBreakerConfig;
import io.github.resilience4j.circuitbreaker.CircuitBreakerRegistry;
import java.lang.reflect.Field;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Sluice's use of one name in a Resilience4j registry, which other code may use too. */
final class Resilience4jRegistration {

    private final CircuitBreakerRegistry registry;
    private final String name;
    private final boolean existed;
    private final CircuitBreakerConfig original;
    private final BaseBreakerConfig.Properties originalProperties;
    private @Nullable CircuitBreaker entry;

    /** @param pending what other code would register the name with, strongest first */
    Resilience4jRegistration(
            CircuitBreakerRegistry registry,
            String name,
            BaseBreakerConfig.Properties properties,
            List<CircuitBreakerConfig> pending) {
        this.registry = registry;
        this.name = name;
        this.existed = registry.find(name).isPresent();
        this.original = configOf(registry, name)
                .or(() -> Optional.ofNullable(properties.name()).flatMap(spelling -> configOf(registry, spelling)))
                .or(() ->
                        pending.stream().filter(BaseBreakerConfig::hasSettings).findFirst())
                .orElseGet(registry::getDefaultConfig);
        this.originalProperties = properties;
    }

    /** False once a refresh has made the registry anew, or other code has replaced the entry. */
    boolean isCurrent() {
        return registry.find(name).filter(found -> found.equals(entry)).isPresent();
    }

    BaseBreakerConfig baseConfig(BaseBreakerConfig.Properties properties) {
        return BaseBreakerConfig.of(original, properties, !properties.equals(originalProperties));
    }

    /** The registry's entry, with this configuration. */
    CircuitBreaker configure(CircuitBreakerConfig config) {
        CircuitBreaker found = registry.circuitBreaker(name, config);
        if (!found.getCircuitBreakerConfig().equals(config) && !reconfigure(found, config)) {
            registry.remove(name);
            found = registry.circuitBreaker(name, config);
        }
        entry = found;
        return found;
    }

    /** Leaves the registry as Sluice found it. */
    void cancel() {
        if (!isCurrent()) {
            return;
        }
        if (existed) {
            configure(original);
        } else {
            registry.remove(name);
        }
    }

    private static Optional<CircuitBreakerConfig> configOf(CircuitBreakerRegistry registry, String name) {
        return registry.find(name)
                .map(CircuitBreaker::getCircuitBreakerConfig)
                .or(() -> registry.getConfiguration(name));
    }

    /**
     * Resilience4j's API can only replace a breaker, which loses its tags and event consumers, and leaves code that
     * holds it with a breaker of its own. So this sets its private field, and returns false if that is not possible.
     */
    private static boolean reconfigure(CircuitBreaker circuit, CircuitBreakerConfig config) {
        try {
            Field field = circuit.getClass().getDeclaredField("circuitBreakerConfig");
            field.setAccessible(true);
            field.set(circuit, config);
        } catch (ReflectiveOperationException | RuntimeException e) {
            return false;
        }
        // A state reads its window and thresholds when it is entered.
        switch (circuit.getState()) {
            case CLOSED -> circuit.transitionToClosedState();
            case METRICS_ONLY -> circuit.transitionToMetricsOnlyState();
            default -> {}
        }
        return true;
    }
}
