package dev.sluice.breaker;

import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.circuitbreaker.CircuitBreakerConfig;
import io.github.resilience4j.circuitbreaker.CircuitBreakerRegistry;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongSupplier;

/** Sluice's breakers by name, each also in a Resilience4j registry. They outlive plans, and so keep their state. */
public final class Breakers {

    private final CircuitBreakerRegistry registry;
    private final LongSupplier nanos;
    private final Map<String, Breaker> breakers = new HashMap<>();

    public Breakers(CircuitBreakerRegistry registry, LongSupplier nanos) {
        this.registry = registry;
        this.nanos = nanos;
    }

    public synchronized Breaker get(String name, BreakerPolicy policy) {
        Breaker breaker = breakers.get(name);
        if (breaker == null || !breaker.policy().equals(policy)) {
            breaker = new Breaker(name, policy, register(name, policy.toConfig()), nanos);
            breakers.put(name, breaker);
        }
        return breaker;
    }

    /** Closes every breaker, and forgets its calls. */
    public synchronized void reset() {
        breakers.values().forEach(Breaker::reset);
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
