package dev.sluice.autoconfigure.gateway;

import dev.sluice.internal.gateway.MicrometerRefusalCounter;
import dev.sluice.internal.gateway.RouteRefusalCounter;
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
    RouteRefusalCounter sluiceRouteRefusals(ObjectProvider<MeterRegistry> registries) {
        MeterRegistry registry = registries.getIfUnique();
        return registry == null ? RouteRefusalCounter.UNCOUNTED : new MicrometerRefusalCounter(registry);
    }
}
