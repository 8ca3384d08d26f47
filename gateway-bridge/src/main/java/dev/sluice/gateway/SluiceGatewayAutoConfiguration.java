package dev.sluice.gateway;

import dev.sluice.autoconfigure.RouteBridge;
import dev.sluice.plan.Planner;
import dev.sluice.reactor.ReactivePipeline;
import dev.sluice.settings.MisconfigurationException;
import dev.sluice.webflux.Exchanges;
import dev.sluice.webflux.SluiceWebFluxAutoConfiguration;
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

/** Puts the pipeline before the gateway's routes. */
@AutoConfiguration(after = SluiceWebFluxAutoConfiguration.class, before = GatewayAutoConfiguration.class)
@ConditionalOnClass(RouteLocator.class)
@ConditionalOnBean(Exchanges.class)
public class SluiceGatewayAutoConfiguration {

    static final String BRIDGE = "sluiceRouteBridge";

    private static final Duration START_UP_WAIT = Duration.ofSeconds(10);

    /** Takes the place of the gateway's bean of this name, which is the one that it routes by. */
    @Bean
    @Primary
    RouteLocator cachedCompositeRouteLocator(
            List<RouteLocator> inOrder,
            Map<String, RouteLocator> byName,
            Planner planner,
            ReactivePipeline pipeline,
            Exchanges exchanges,
            ObjectProvider<DispatcherHandler> dispatcher,
            ConfigurableListableBeanFactory beans,
            RouteBeans annotations,
            GatewayProperties gateway,
            ObjectProvider<GlobalFilter> globalFilters,
            ObjectProvider<RouteRemovalListener> removalListeners,
            ObjectProvider<RouteRefusals> meters) {
        RouteRefusals refusals = meters.getIfAvailable(() -> RouteRefusals.UNCOUNTED);
        Forwards forwards = new Forwards(dispatcher::getObject);
        List<RouteSources.Origin> origins = new RouteSources(beans, annotations).of(inOrder, byName);
        RoutePlanner routes = new RoutePlanner(
                planner,
                () -> !gateway.isFailOnRouteDefinitionError(),
                (place, guard) -> new RouteFilter(guard, pipeline, exchanges, forwards, refusals.counter(place.name())),
                route -> removalListeners.forEach(listener -> listener.onRemoved(route)));
        return new CachingRouteLocator(new GuardedRoutes(origins, globalFilters::stream, routes));
    }

    @Bean(BRIDGE)
    RouteBridge sluiceRouteBridge() {
        return new RouteBridge() {};
    }

    @Bean
    @ConditionalOnProperty("sluice.gateway.client-address-header")
    GlobalFilter sluiceClientAddressFilter(Exchanges exchanges, Planner planner) {
        return new ClientAddressFilter(
                planner.settings().properties().gateway().addressHeader().orElseThrow(), exchanges);
    }

    /** The gateway only logs what goes wrong while it loads routes. Failures that are not Sluice's are left to it. */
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
