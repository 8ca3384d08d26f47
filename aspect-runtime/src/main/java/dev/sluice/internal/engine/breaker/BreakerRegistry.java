package dev.sluice.internal.engine.breaker;

import dev.sluice.SluiceListener;
import io.github.resilience4j.circuitbreaker.CircuitBreakerConfig;
import io.github.resilience4j.circuitbreaker.CircuitBreakerRegistry;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongSupplier;

/**
 * Sluice's breakers by name, each also in a Resilience4j registry. They keep their state when the plan changes. This
 * object's lock guards the map.
 */
public final class BreakerRegistry {

    private record Registered(
            Breaker breaker,
            Resilience4jRegistration registration,
            BreakerSettings settings,
            BaseBreakerConfig.Properties properties) {}

    private final CircuitBreakerRegistry registry;
    private final Function<String, List<CircuitBreakerConfig>> pending;
    private final LongSupplier nanos;
    private final SluiceListener listener;
    private final Map<String, Registered> breakers = new HashMap<>();

    /** @param pending for a name, the configurations that other code would register lazily, highest priority first */
    public BreakerRegistry(
            CircuitBreakerRegistry registry,
            Function<String, List<CircuitBreakerConfig>> pending,
            LongSupplier nanos,
            SluiceListener listener) {
        this.registry = registry;
        this.pending = pending;
        this.nanos = nanos;
        this.listener = listener;
    }

    /** The named breaker. It is replaced if its settings have changed, or a refresh has recreated the registry. */
    public synchronized Breaker get(String name, BreakerSettings settings, BaseBreakerConfig.Properties properties) {
        Registered known = breakers.get(name);
        Resilience4jRegistration registration;
        if (known == null || !known.registration.isCurrent()) {
            registration = new Resilience4jRegistration(registry, name, properties, pending.apply(name));
        } else if (known.settings.equals(settings) && known.properties.equals(properties)) {
            return known.breaker;
        } else {
            registration = known.registration;
        }
        Breaker breaker = new Breaker(
                name,
                settings,
                registration.baseConfig(properties),
                registration,
                nanos,
                listener,
                known == null ? null : known.breaker);
        breakers.put(name, new Registered(breaker, registration, settings, properties));
        return breaker;
    }

    public synchronized void retain(Set<String> names) {
        Map.copyOf(breakers).forEach((name, registered) -> {
            if (!names.contains(name)) {
                breakers.remove(name);
                registered.breaker.retire();
                registered.registration.cancel();
            }
        });
    }

    public synchronized List<Breaker> all() {
        return breakers.values().stream().map(Registered::breaker).toList();
    }

    public void reset() {
        for (Breaker breaker : all()) {
            breaker.close();
            Optional.ofNullable(breaker.bulkhead()).ifPresent(Bulkhead::clear);
        }
    }
}
