package dev.sluice.autoconfigure.gateway;

import dev.sluice.autoconfigure.GatewayBridgeMarker;
import dev.sluice.autoconfigure.SluiceWebFluxAutoConfiguration;
import dev.sluice.internal.config.plan.Planner;
import dev.sluice.internal.config.settings.MisconfigurationException;
import dev.sluice.internal.entry.http.webflux.WebFluxAdapter;
import dev.sluice.internal.entry.reactor.ReactivePipeline;
import dev.sluice.internal.gateway.ClientAddressFilter;
import dev.sluice.internal.gateway.DeclarationFilter;
import dev.sluice.internal.gateway.FallbackForwarder;
import dev.sluice.internal.gateway.GuardFilter;
import dev.sluice.internal.gateway.GuardedRouteLocator;
import dev.sluice.internal.gateway.RouteBeans;
import dev.sluice.internal.gateway.RoutePlanner;
import dev.sluice.internal.gateway.RouteRefusalCounter;
import dev.sluice.internal.gateway.RouteRemovalListener;
import dev.sluice.internal.gateway.RouteSources;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.cloud.gateway.config.GatewayAutoConfiguration;
import org.springframework.cloud.gateway.config.GatewayProperties;
import org.springframework.cloud.gateway.filter.GlobalFilter;
import org.springframework.cloud.gateway.route.CachingRouteLocator;
import org.springframework.cloud.gateway.route.RouteLocator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.DependsOn;
import org.springframework.context.annotation.Primary;
import org.springframework.web.reactive.DispatcherHandler;
import reactor.core.publisher.Mono;

/** Guards the gateway's routes. */
@AutoConfiguration(after = SluiceWebFluxAutoConfiguration.class, before = GatewayAutoConfiguration.class)
@ConditionalOnClass(RouteLocator.class)
@ConditionalOnBean(WebFluxAdapter.class)
public class SluiceGatewayAutoConfiguration {

    private static final Duration START_UP_WAIT = Duration.ofSeconds(10);

    /** Replaces the gateway's bean of the same name, from which the gateway takes its routes. */
    @Bean
    @Primary
    RouteLocator cachedCompositeRouteLocator(
            List<RouteLocator> inOrder,
            Map<String, RouteLocator> byName,
            Planner planner,
            ReactivePipeline pipeline,
            WebFluxAdapter exchanges,
            ObjectProvider<DispatcherHandler> dispatcher,
            ConfigurableListableBeanFactory beans,
            RouteBeans annotations,
            GatewayProperties gateway,
            ObjectProvider<GlobalFilter> globalFilters,
            ObjectProvider<RouteRemovalListener> removalListeners,
            ObjectProvider<RouteRefusalCounter> meters) {
        RouteRefusalCounter refusals = meters.getIfAvailable(() -> RouteRefusalCounter.UNCOUNTED);
        FallbackForwarder forwards = new FallbackForwarder(dispatcher::getObject);
        List<RouteSources.RouteSource> sources = new RouteSources(beans, annotations).of(inOrder, byName);
        RoutePlanner routes = new RoutePlanner(
                planner,
                () -> !gateway.isFailOnRouteDefinitionError(),
                (entryPoint, guard) ->
                        new GuardFilter(guard, pipeline, exchanges, forwards, refusals.counter(entryPoint.name())),
                route -> removalListeners.forEach(listener -> listener.onRemoved(route)));
        return new CachingRouteLocator(new GuardedRouteLocator(sources, globalFilters::stream, routes));
    }

    @Bean(DeclarationFilter.BRIDGE)
    GatewayBridgeMarker sluiceRouteBridge() {
        return new GatewayBridgeMarker() {};
    }

    @Bean
    @ConditionalOnProperty("sluice.gateway.client-address-header")
    GlobalFilter sluiceClientAddressFilter(WebFluxAdapter exchanges, Planner planner) {
        return new ClientAddressFilter(
                planner.settings().properties().gateway().addressHeader().orElseThrow(), exchanges);
    }

    /** Stops start-up if a route's rules are misconfigured, since the gateway only logs errors in loading routes. */
    @Bean
    @DependsOn("sluiceGuardedMethods")
    SmartInitializingSingleton sluiceRouteCheck(RouteLocator routes) {
        return () -> routes.getRoutes()
                .then()
                .timeout(START_UP_WAIT)
                .onErrorResume(failure -> !(failure instanceof MisconfigurationException), failure -> Mono.empty())
                .block();
    }
}
