package dev.sluice.autoconfigure;

import dev.sluice.internal.config.plan.Planner;
import dev.sluice.internal.engine.breaker.BreakerRegistry;
import dev.sluice.internal.ops.metrics.RuleMeters;
import dev.sluice.internal.ops.metrics.StoreMeters;
import dev.sluice.internal.store.Store;
import io.micrometer.core.instrument.MeterRegistry;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.annotation.Bean;

/** Publishes meters if the application has a registry. */
@AutoConfiguration(after = SluiceAutoConfiguration.class)
@ConditionalOnBean(Planner.class)
@ConditionalOnClass(name = "io.micrometer.core.instrument.MeterRegistry")
public class SluiceMetricsAutoConfiguration {

    /** Runs as a start-up step, so that any other library that publishes breakers' meters has already done so. */
    @Bean
    SmartLifecycle sluiceMeters(
            ObjectProvider<MeterRegistry> registries, Planner planner, BreakerRegistry breakers, Store store) {
        return new StartUpStep(
                1,
                () -> registries.ifUnique(registry -> {
                    StoreMeters.bind(store, registry);
                    planner.watch(new RuleMeters(registry, planner, breakers)::update);
                }));
    }
}
