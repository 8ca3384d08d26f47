package dev.sluice.neighbours.beans.since3;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.annotation.CircuitProtected;
import dev.sluice.neighbours.App;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.tracing.handler.DefaultTracingObservationHandler;
import io.micrometer.tracing.test.simple.SimpleTracer;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class TraceIT {

    private static final SimpleTracer TRACER = new SimpleTracer();

    static class Backend {
        @CircuitProtected(timeout = "20ms", fallback = "trace")
        public CompletableFuture<String> hanging() {
            return new CompletableFuture<>();
        }

        CompletableFuture<String> trace() {
            return CompletableFuture.completedFuture(
                    TRACER.currentSpan().context().traceId());
        }
    }

    @Test
    void aFallbackAfterATimeoutIsInTheCallersTrace() {
        ObservationRegistry observations = ObservationRegistry.create();
        observations.observationConfig().observationHandler(new DefaultTracingObservationHandler(TRACER));
        try (App app = App.withoutServer(Backend.class).start()) {
            String trace = Observation.createNotStarted("order", observations)
                    .observe(() -> app.bean(Backend.class).hanging().join());

            assertThat(trace).isEqualTo(TRACER.onlySpan().context().traceId());
        }
    }
}
