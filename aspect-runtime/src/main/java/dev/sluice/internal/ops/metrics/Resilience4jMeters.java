package dev.sluice.internal.ops.metrics;

import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.micrometer.tagged.TaggedCircuitBreakerMetricsPublisher;
import io.micrometer.core.instrument.MeterRegistry;

/** Resilience4j's own meters. A class of its own, since their library may be absent. */
final class Resilience4jMeters {

    private final TaggedCircuitBreakerMetricsPublisher publisher;

    Resilience4jMeters(MeterRegistry registry) {
        this.publisher = new TaggedCircuitBreakerMetricsPublisher(registry);
    }

    /** Returns how to remove them. */
    Runnable publish(CircuitBreaker circuit) {
        publisher.publishMetrics(circuit);
        return () -> publisher.removeMetrics(circuit);
    }
}
