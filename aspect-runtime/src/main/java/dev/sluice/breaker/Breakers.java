package dev.sluice.breaker;

import dev.sluice.SluiceListener;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.circuitbreaker.CircuitBreakerConfig;
import io.github.resilience4j.circuitbreaker.CircuitBreakerRegistry;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongSupplier;

/** Sluice's breakers by name, each also in a Resilience4j registry. They outlive plans, and so keep their state. */
public final class Breakers {

    private final CircuitBreakerRegistry registry;
    private final LongSupplier nanos;
    private final SluiceListener listener;
    private final Map<String, Breaker> breakers = new HashMap<>();

    public Breakers(CircuitBreakerRegistry registry, LongSupplier nanos, SluiceListener listener) {
        this.registry = registry;
        this.nanos = nanos;
        this.listener = listener;
    }

    /** Makes a successor if the policy has changed, or if a refresh has made the registry anew. */
    public synchronized Breaker get(String name, BreakerPolicy policy) {
        Breaker known = breakers.get(name);
        if (known != null
                && known.policy().equals(policy)
                && registry.find(name).equals(Optional.of(known.circuit()))) {
            return known;
        }
        Breaker made = new Breaker(name, policy, register(name, policy.toConfig()), nanos, listener, known);
        breakers.put(name, made);
        return made;
    }

    /** Removes all but these. */
    public synchronized void retain(Set<String> names) {
        for (String name : List.copyOf(breakers.keySet())) {
            if (!names.contains(name)) {
                breakers.remove(name);
                registry.remove(name);
            }
        }
    }

    public synchronized List<Breaker> all() {
        return List.copyOf(breakers.values());
    }

    /** Closes every breaker, and forgets its calls. */
    public void reset() {
        all().forEach(Breaker::close);
    }

    /** The registry ignores a new configuration for a name it knows. */
    private CircuitBreaker register(String name, CircuitBreakerConfig config) {
        if (registry.find(name).isEmpty()) {
            return registry.circuitBreaker(name, config);
        }
        CircuitBreaker circuit = CircuitBreaker.of(name, config);
        registry.replace(name, circuit);
        return circuit;
    }
}
