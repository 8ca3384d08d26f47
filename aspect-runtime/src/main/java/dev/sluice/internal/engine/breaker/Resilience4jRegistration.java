package dev.sluice.internal.engine.breaker;

import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.circuitbreaker.CircuitBreakerConfig;
import io.github.resilience4j.circuitbreaker.CircuitBreakerRegistry;
import java.lang.reflect.Field;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Sluice's use of one name in a Resilience4j registry that other code may share. Guarded by BreakerRegistry's lock. */
final class Resilience4jRegistration {

    private final CircuitBreakerRegistry registry;
    private final String name;
    private final boolean existed;
    private final CircuitBreakerConfig original;
    private final BaseBreakerConfig.Properties originalProperties;
    private @Nullable CircuitBreaker entry;

    /** @param pending the configurations that other code would register lazily for the name, highest priority first */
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

    /** False once a refresh has recreated the registry, or other code has replaced the entry. */
    boolean isCurrent() {
        return registry.find(name).filter(found -> found.equals(entry)).isPresent();
    }

    BaseBreakerConfig baseConfig(BaseBreakerConfig.Properties properties) {
        return BaseBreakerConfig.of(original, properties, !properties.equals(originalProperties));
    }

    /** Creates or reconfigures the registry's breaker of this name. */
    CircuitBreaker configure(CircuitBreakerConfig config) {
        CircuitBreaker found = registry.circuitBreaker(name, config);
        if (!found.getCircuitBreakerConfig().equals(config) && !reconfigure(found, config)) {
            registry.remove(name);
            found = registry.circuitBreaker(name, config);
        }
        entry = found;
        return found;
    }

    /** Restores the registry's entry to what it was before Sluice used the name. */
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
     * Sets the breaker's private field, and returns false if that fails. Resilience4j's API can only replace a breaker,
     * which loses its tags and event consumers, and leaves other code holding the old one.
     */
    private static boolean reconfigure(CircuitBreaker circuit, CircuitBreakerConfig config) {
        try {
            Field field = circuit.getClass().getDeclaredField("circuitBreakerConfig");
            field.setAccessible(true);
            field.set(circuit, config);
        } catch (ReflectiveOperationException | RuntimeException e) {
            return false;
        }
        // Re-enter the state, since Resilience4j reads the window and thresholds only on entering one.
        switch (circuit.getState()) {
            case CLOSED -> circuit.transitionToClosedState();
            case METRICS_ONLY -> circuit.transitionToMetricsOnlyState();
            default -> {}
        }
        return true;
    }
}
