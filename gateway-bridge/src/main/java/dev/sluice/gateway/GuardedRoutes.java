package dev.sluice.gateway;

import static java.util.Objects.requireNonNull;

import dev.sluice.plan.Declaration;
import dev.sluice.plan.Planner;
import dev.sluice.plan.Site;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.springframework.cloud.gateway.filter.GatewayFilter;
import org.springframework.cloud.gateway.route.Route;
import org.springframework.cloud.gateway.route.RouteLocator;
import reactor.core.publisher.Flux;

/**
 * All the gateway's routes, each with the filter that enforces what is declared for it. It stands between the
 * application's locators and the gateway's cache, so those beans stay as they are and every refresh is planned whole.
 */
final class GuardedRoutes implements RouteLocator {

    private record Found(RoutePlace place, Declaration declared) {}

    private final Map<String, RouteLocator> locators;
    private final RouteBeans beans;
    private final Planner planner;
    private final Function<Site, GatewayFilter> filters;

    /** @param locators by bean name, in the order of their routes */
    GuardedRoutes(
            Map<String, RouteLocator> locators,
            RouteBeans beans,
            Planner planner,
            Function<Site, GatewayFilter> filters) {
        this.locators = locators;
        this.beans = beans;
        this.planner = planner;
        this.filters = filters;
    }

    @Override
    public Flux<Route> getRoutes() {
        return Flux.fromIterable(locators.keySet())
                .flatMapSequential(this::routesOf)
                .collectList()
                .flatMapIterable(this::guard);
    }

    private Flux<Found> routesOf(String bean) {
        Declaration declared = beans.declaredOn(bean);
        return requireNonNull(locators.get(bean))
                .getRoutes()
                .index((position, route) -> new Found(new RoutePlace(route, bean, position), declared));
    }

    private List<Route> guard(List<Found> routes) {
        Map<RoutePlace, Declaration> declared = new LinkedHashMap<>();
        routes.stream()
                .filter(found -> !found.declared.isEmpty())
                .forEach(found -> declared.put(found.place, found.declared));
        Map<RoutePlace, Site> sites = planner.replaceRoutes(declared);
        return routes.stream()
                .map(found -> sites.containsKey(found.place)
                        ? with(found.place.route, sites.get(found.place))
                        : found.place.route)
                .toList();
    }

    private Route with(Route route, Site site) {
        return Route.async()
                .id(route.getId())
                .uri(route.getUri())
                .order(route.getOrder())
                .asyncPredicate(route.getPredicate())
                .metadata(route.getMetadata())
                .filter(filters.apply(site))
                .filters(route.getFilters())
                .build();
    }
}
