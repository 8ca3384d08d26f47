package dev.sluice.gateway.metrics;

import dev.sluice.gateway.RouteRefusals;
import io.micrometer.core.instrument.MeterRegistry;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;

/** Exports {@code gateway_rate_limit_rejected_total} if the application has a registry. */
@AutoConfiguration
@ConditionalOnClass(name = "io.micrometer.core.instrument.MeterRegistry")
public class SluiceRouteMetricsAutoConfiguration {

    @Bean
    RouteRefusals sluiceRouteRefusals(ObjectProvider<MeterRegistry> registries) {
        MeterRegistry registry = registries.getIfUnique();
        return registry == null ? RouteRefusals.UNCOUNTED : new RouteCounters(registry);
    }
}
