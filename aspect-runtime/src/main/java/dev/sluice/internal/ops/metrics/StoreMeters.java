package dev.sluice.internal.ops.metrics;

import dev.sluice.internal.store.SharedStore;
import dev.sluice.internal.store.Store;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.DistributionSummary;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.util.concurrent.TimeUnit;

/** Publishes a store's meters: evictions and, for a shared store, latency, failures and availability. */
public final class StoreMeters implements SharedStore.Watcher {

    private final Timer latency;
    private final DistributionSummary batchSize;
    private final Counter failures;

    public static void bind(Store store, MeterRegistry registry) {
        FunctionCounter.builder("sluice.store.evictions", store, Store::evictions)
                .description("Quotas forgotten for want of room")
                .register(registry);
        if (store instanceof SharedStore shared) {

            shared.watch(new StoreMeters(shared, registry));
        }
    }

    private StoreMeters(SharedStore store, MeterRegistry registry) {
        latency = Timer.builder("sluice.store.latency")
                .description("Round trips of batches")
                .register(registry);
        batchSize = DistributionSummary.builder("sluice.store.batch.size")
                .description("Calls in a batch")
                .register(registry);
        failures = Counter.builder("sluice.store.failures")
                .description("Batches and probes that failed or were late")
                .register(registry);
        Gauge.builder("sluice.store.available", store, one -> one.isAvailable() ? 1 : 0)
                .description("Whether Redis is deciding every limit")
                .register(registry);
        Gauge.builder("sluice.store.instances", store, SharedStore::instances)
                .description("Instances that share the limits")
                .register(registry);
        FunctionCounter.builder("sluice.store.corrupt", store, SharedStore::corruptValues)
                .description("Values that something else had written")
                .register(registry);
    }

    @Override
    public void answered(int calls, long nanos) {
        latency.record(nanos, TimeUnit.NANOSECONDS);
        batchSize.record(calls);
    }

    @Override
    public void failed() {
        failures.increment();
    }
}
