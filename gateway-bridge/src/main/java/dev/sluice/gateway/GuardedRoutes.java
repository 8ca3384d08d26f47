package dev.sluice.gateway;

import static java.util.Objects.requireNonNull;

import dev.sluice.plan.Declaration;
import dev.sluice.plan.Planner;
import dev.sluice.plan.Site;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import org.springframework.cloud.gateway.filter.GatewayFilter;
import org.springframework.cloud.gateway.route.Route;
import org.springframework.cloud.gateway.route.RouteLocator;
import reactor.core.publisher.Flux;

/**
 * All the gateway's routes, each with the filter that enforces what is declared for it. It stands between the
 * application's locators and the gateway's cache, so those beans stay as they are and every refresh is planned whole.
 */
final class GuardedRoutes implements RouteLocator {

    private record Found(RoutePlace place, RouteSources.Origin origin) {}

    private final List<RouteSources.Origin> origins;
    private final Planner planner;
    private final BiFunction<RoutePlace, Site, GatewayFilter> filters;

    GuardedRoutes(
            List<RouteSources.Origin> origins, Planner planner, BiFunction<RoutePlace, Site, GatewayFilter> filters) {
        this.origins = origins;
        this.planner = planner;
        this.filters = filters;
    }

    @Override
    public Flux<Route> getRoutes() {
        return Flux.fromIterable(origins)
                .flatMapSequential(origin -> origin.routes()
                        .getRoutes()
                        .index((position, route) -> new Found(new RoutePlace(route, origin.bean(), position), origin)))
                .collectList()
                .flatMapIterable(this::guard);
    }

    private List<Route> guard(List<Found> routes) {
        // An application may publish its annotated Route beans itself, and that copy would be unguarded.
        Set<String> published = routes.stream()
                .filter(found -> found.origin.single())
                .map(found -> found.place.route.getId())
                .collect(Collectors.toSet());
        Map<RoutePlace, Declaration> declared = new LinkedHashMap<>();
        routes.stream()
                .filter(found -> found.origin.single() || !published.contains(found.place.route.getId()))
                .forEach(found -> declared.put(
                        found.place, DeclaringFilter.declaredOn(found.place).within(found.origin.declared())));
        Map<RoutePlace, Site> sites = planner.replaceRoutes(declared);
        return declared.keySet().stream()
                .map(place -> with(place.route, filters.apply(place, requireNonNull(sites.get(place)))))
                .toList();
    }

    private static Route with(Route route, GatewayFilter guard) {
        return Route.async()
                .id(route.getId())
                .uri(route.getUri())
                .order(route.getOrder())
                .asyncPredicate(route.getPredicate())
                .metadata(route.getMetadata())
                .filter(guard)
                .filters(route.getFilters().stream()
                        .filter(filter -> !(filter instanceof DeclaringFilter))
                        .toList())
                .build();
    }
}
