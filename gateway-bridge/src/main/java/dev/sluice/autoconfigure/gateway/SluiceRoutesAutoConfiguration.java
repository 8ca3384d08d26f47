package dev.sluice.autoconfigure.gateway;

import dev.sluice.annotation.CircuitProtected;
import dev.sluice.annotation.RateLimited;
import dev.sluice.internal.gateway.DeclarationFilterFactory;
import dev.sluice.internal.gateway.MicrometerRefusalCounter;
import dev.sluice.internal.gateway.RouteBeans;
import dev.sluice.internal.gateway.RouteRefusalCounter;
import dev.sluice.internal.gateway.RouteSources;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.Collection;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.cloud.gateway.config.GatewayAutoConfiguration;
import org.springframework.cloud.gateway.filter.factory.GatewayFilterFactory;
import org.springframework.cloud.gateway.route.Route;
import org.springframework.cloud.gateway.route.RouteDefinition;
import org.springframework.cloud.gateway.route.RouteDefinitionLocator;
import org.springframework.cloud.gateway.route.RouteLocator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import reactor.core.publisher.Flux;

/** The beans without which routes could not be loaded. They remain when Sluice is disabled. */
@AutoConfiguration(before = GatewayAutoConfiguration.class)
@ConditionalOnClass(RouteLocator.class)
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
public class SluiceRoutesAutoConfiguration {

    @Bean
    RouteBeans sluiceRouteBeans(ConfigurableListableBeanFactory beans) {
        return new RouteBeans(beans);
    }

    /** The gateway collects only locators, so annotated {@code Route} beans need one. */
    @Bean(RouteSources.ROUTES)
    RouteLocator annotatedRoutes(RouteBeans beans) {
        Collection<Route> routes = beans.annotated(Route.class).values();
        return () -> Flux.fromIterable(routes);
    }

    @Bean(RouteSources.DEFINITIONS)
    RouteDefinitionLocator annotatedRouteDefinitions(RouteBeans beans) {
        Collection<RouteDefinition> definitions =
                beans.annotated(RouteDefinition.class).values();
        return () -> Flux.fromIterable(definitions);
    }

    @Bean
    GatewayFilterFactory<?> sluiceRateLimitedFilterFactory() {
        return new DeclarationFilterFactory(RateLimited.class);
    }

    @Bean
    GatewayFilterFactory<?> sluiceCircuitProtectedFilterFactory() {
        return new DeclarationFilterFactory(CircuitProtected.class);
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "io.micrometer.core.instrument.MeterRegistry")
    static class Metrics {

        @Bean
        RouteRefusalCounter sluiceRouteRefusals(ObjectProvider<MeterRegistry> registries) {
            MeterRegistry registry = registries.getIfUnique();
            return registry == null ? RouteRefusalCounter.UNCOUNTED : new MicrometerRefusalCounter(registry);
        }
    }
}
