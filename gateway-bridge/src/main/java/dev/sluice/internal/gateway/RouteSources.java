package dev.sluice.internal.gateway;

import static java.util.Objects.requireNonNull;

import dev.sluice.internal.config.plan.Declaration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.cloud.gateway.config.GatewayProperties;
import org.springframework.cloud.gateway.filter.factory.GatewayFilterFactory;
import org.springframework.cloud.gateway.handler.predicate.RoutePredicateFactory;
import org.springframework.cloud.gateway.route.CompositeRouteDefinitionLocator;
import org.springframework.cloud.gateway.route.Route;
import org.springframework.cloud.gateway.route.RouteDefinition;
import org.springframework.cloud.gateway.route.RouteDefinitionLocator;
import org.springframework.cloud.gateway.route.RouteDefinitionRouteLocator;
import org.springframework.cloud.gateway.route.RouteLocator;
import org.springframework.cloud.gateway.support.ConfigurationService;
import reactor.core.publisher.Flux;

/** Lists the beans that routes come from, so that each bean's annotations apply to its own routes only. */
public record RouteSources(ConfigurableListableBeanFactory beans, RouteBeans annotations) {

    // The beans that publish annotated Route and RouteDefinition beans.
    public static final String ROUTES = "sluiceAnnotatedRoutes";
    public static final String DEFINITIONS = "sluiceAnnotatedRouteDefinitions";

    /** The gateway's own beans that merge all definitions, and turn them into routes. */
    private static final String ALL_DEFINITIONS = "routeDefinitionLocator";

    private static final String ALL_DEFINED_ROUTES = "routeDefinitionRouteLocator";

    /** @param single whether the bean is itself a route or definition, rather than a locator */
    public record RouteSource(String bean, Declaration declared, RouteLocator routes, boolean single) {}

    public List<RouteSource> of(List<RouteLocator> locators, Map<String, RouteLocator> byName) {
        List<RouteSource> sources = new ArrayList<>();
        for (String bean : inOrder(locators, byName)) {
            if (bean.equals(ROUTES)) {
                annotations
                        .annotated(Route.class)
                        .forEach((name, route) -> sources.add(source(name, () -> Flux.just(route), true)));
            } else if (bean.equals(ALL_DEFINED_ROUTES) && anyDefinitionIsAnnotated()) {
                sources.addAll(definitions());
            } else {
                sources.add(source(bean, requireNonNull(byName.get(bean)), false));
            }
        }
        return sources;
    }

    private boolean anyDefinitionIsAnnotated() {
        return !annotations.annotated(RouteDefinitionLocator.class).isEmpty()
                || !annotations.annotated(RouteDefinition.class).isEmpty();
    }

    private List<RouteSource> definitions() {
        Map<String, RouteDefinitionLocator> byName = beans.getBeansOfType(RouteDefinitionLocator.class);
        byName.remove(ALL_DEFINITIONS);
        List<RouteSource> sources = new ArrayList<>();
        for (String bean : inOrder(all(RouteDefinitionLocator.class), byName)) {
            if (bean.equals(DEFINITIONS)) {
                annotations
                        .annotated(RouteDefinition.class)
                        .forEach((name, definition) ->
                                sources.add(source(name, routesOf(() -> Flux.just(definition)), true)));
            } else {
                sources.add(source(bean, routesOf(requireNonNull(byName.get(bean))), false));
            }
        }
        return sources;
    }

    private RouteLocator routesOf(RouteDefinitionLocator definitions) {
        return new RouteDefinitionRouteLocator(
                new CompositeRouteDefinitionLocator(Flux.just(definitions)),
                all(RoutePredicateFactory.class),
                all(GatewayFilterFactory.class),
                beans.getBean(GatewayProperties.class),
                beans.getBean(ConfigurationService.class));
    }

    private RouteSource source(String bean, RouteLocator routes, boolean single) {
        return new RouteSource(bean, annotations.declaredOn(bean), routes, single);
    }

    private <T> List<T> all(Class<T> type) {
        return beans.getBeanProvider(type).orderedStream().toList();
    }

    private static <T> List<String> inOrder(List<T> order, Map<String, T> byName) {
        return byName.keySet().stream()
                .sorted(Comparator.comparingInt(name -> order.indexOf(byName.get(name))))
                .toList();
    }
}
