package dev.sluice.internal.ops.metrics;

import dev.sluice.internal.engine.breaker.Breaker;
import dev.sluice.internal.engine.breaker.MeteredCallTotals;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.micrometer.core.instrument.FunctionTimer;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;

/** Publishes a breaker's state and calls under Resilience4j's meter names, when resilience4j-micrometer is absent. */
final class BreakerStateMeters {

    static final String STATE = "resilience4j.circuitbreaker.state";

    private BreakerStateMeters() {}

    /** Returns an action that removes the meters. */
    static Runnable publish(Breaker breaker, MeterRegistry registry) {
        List<Meter> meters = new ArrayList<>();
        for (CircuitBreaker.State state : CircuitBreaker.State.values()) {
            meters.add(Gauge.builder(STATE, breaker.circuit(), circuit -> circuit.getState() == state ? 1 : 0)
                    .description("Whether a breaker is in this state")
                    .tags("name", breaker.name(), "state", state.name().toLowerCase(Locale.ROOT))
                    .register(registry));
        }
        meters.add(calls(breaker.name(), "successful", breaker.calls().successful(), registry));
        meters.add(calls(breaker.name(), "failed", breaker.calls().failed(), registry));
        return () -> meters.forEach(registry::remove);
    }

    private static Meter calls(String name, String kind, MeteredCallTotals.Count count, MeterRegistry registry) {
        count.start();
        return FunctionTimer.builder(
                        "resilience4j.circuitbreaker.calls",
                        count,
                        MeteredCallTotals.Count::calls,
                        calls -> (double) calls.nanos(),
                        TimeUnit.NANOSECONDS)
                .description("Calls that a breaker recorded")
                .tags("name", name, "kind", kind)
                .register(registry);
    }
}
