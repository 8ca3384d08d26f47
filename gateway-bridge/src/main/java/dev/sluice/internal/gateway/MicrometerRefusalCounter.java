package dev.sluice.internal.gateway;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** A counter of refusals for each route, for as long as the route exists. */
public final class MicrometerRefusalCounter implements RouteRefusalCounter {

    private final Map<String, Counter> counters = new ConcurrentHashMap<>();
    private final MeterRegistry registry;

    public MicrometerRefusalCounter(MeterRegistry registry) {
        this.registry = registry;
    }

    @Override
    public Runnable counter(String route) {
        return counters.computeIfAbsent(route, this::register)::increment;
    }

    @Override
    public void onRemoved(String route) {
        Counter counter = counters.remove(route);
        if (counter != null) {
            registry.remove(counter);
        }
    }

    private Counter register(String route) {
        return Counter.builder("gateway.rate.limit.rejected")
                .description("Requests that a rate limit refused")
                .tag("route", route)
                .register(registry);
    }
}
