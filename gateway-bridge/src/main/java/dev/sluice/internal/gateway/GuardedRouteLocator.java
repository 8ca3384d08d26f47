package dev.sluice.internal.gateway;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.cloud.gateway.filter.GlobalFilter;
import org.springframework.cloud.gateway.route.Route;
import org.springframework.cloud.gateway.route.RouteLocator;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.OrderUtils;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Supplies all the gateway's routes, each with the filters that enforce its rules. It sits between the application's
 * locators and the gateway's cache, so those beans need no wrapping.
 */
public record GuardedRouteLocator(
        List<RouteSources.RouteSource> sources, Supplier<Stream<GlobalFilter>> globalFilters, RoutePlanner planner)
        implements RouteLocator {

    private static final Log log = LogFactory.getLog(GuardedRouteLocator.class);

    @Override
    public Flux<Route> getRoutes() {
        return refresh(RouteLocator::getRoutes, route -> true);
    }

    /** Keeps the old routes on an error, which the gateway would take for an empty list, dropping the routes. */
    @Override
    public Flux<Route> getRoutesByMetadata(Map<String, Object> metadata) {
        Predicate<Route> scope = route -> RouteLocator.matchMetadata(route.getMetadata(), metadata);
        return refresh(locator -> locator.getRoutesByMetadata(metadata), scope).onErrorResume(error -> {
            log.error(
                    "The routes with the metadata " + metadata + " stay as they were, since their refresh failed",
                    error);
            return Flux.fromIterable(planner.inService().values()).filter(scope);
        });
    }

    private Flux<Route> refresh(Function<RouteLocator, Flux<Route>> fetch, Predicate<Route> scope) {
        return Mono.fromSupplier(this::globalOrders)
                .flatMapMany(globalOrders -> Flux.fromIterable(sources)
                        .flatMapSequential(source -> fetch.apply(source.routes())
                                .zipWithIterable(
                                        freePositions(source, scope),
                                        (route, position) -> new LocatedRoute(
                                                new RouteEntryPoint(route, source.bean(), position),
                                                source,
                                                new FilterLayout(route, globalOrders)))))
                .collectList()
                .flatMapIterable(found -> planner.replace(scope, found))
                .filter(scope);
    }

    /** A route without an id is named by its position in its bean, so skip positions in use outside the scope. */
    private Iterable<Long> freePositions(RouteSources.RouteSource source, Predicate<Route> scope) {
        Set<Long> taken = planner.inService().keySet().stream()
                .filter(found -> found.source().equals(source) && !scope.test(found.route()))
                .map(found -> found.entryPoint().position)
                .collect(Collectors.toSet());
        return () -> LongStream.iterate(0, position -> position + 1)
                .filter(position -> !taken.contains(position))
                .iterator();
    }

    private List<Integer> globalOrders() {
        return globalFilters
                .get()
                .map(filter -> filter instanceof Ordered ordered
                        ? ordered.getOrder()
                        : OrderUtils.getOrder(filter.getClass(), Ordered.LOWEST_PRECEDENCE))
                .toList();
    }
}
