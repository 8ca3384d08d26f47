package dev.sluice.internal.ops.metrics;

import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.micrometer.tagged.TaggedCircuitBreakerMetricsPublisher;
import io.micrometer.core.instrument.MeterRegistry;

/** Publishes Resilience4j's own meters. A separate class, since resilience4j-micrometer may be absent. */
final class Resilience4jMeters {

    private final TaggedCircuitBreakerMetricsPublisher publisher;

    Resilience4jMeters(MeterRegistry registry) {
        this.publisher = new TaggedCircuitBreakerMetricsPublisher(registry);
    }

    /** Returns an action that removes the meters. */
    Runnable publish(CircuitBreaker circuit) {
        publisher.publishMetrics(circuit);
        return () -> publisher.removeMetrics(circuit);
    }
}
