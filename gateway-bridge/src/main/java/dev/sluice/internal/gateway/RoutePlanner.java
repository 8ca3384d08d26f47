package dev.sluice.internal.gateway;

import static java.util.Objects.requireNonNull;

import dev.sluice.internal.config.expression.Call;
import dev.sluice.internal.config.plan.GuardHolder;
import dev.sluice.internal.config.plan.Planner;
import dev.sluice.internal.config.settings.MisconfigurationException;
import dev.sluice.internal.engine.pipeline.Guard;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.cloud.gateway.filter.GatewayFilter;
import org.springframework.cloud.gateway.route.Route;

/**
 * Keeps the routes in service, and plans them all again at each refresh. A refresh holds the monitor and replaces the
 * volatile map whole; if planning fails, the old routes stay.
 */
public final class RoutePlanner {

    private static final Log log = LogFactory.getLog(RoutePlanner.class);

    private final Planner planner;
    private final BooleanSupplier skipsFaultyDefinitions;
    private final BiFunction<RouteEntryPoint, Supplier<Guard<Call>>, GatewayFilter> filters;
    private final RouteRemovalListener removals;

    /** Maps each route as located to the guarded route that the gateway gets. */
    private volatile Map<LocatedRoute, Route> inService = Map.of();

    public RoutePlanner(
            Planner planner,
            BooleanSupplier skipsFaultyDefinitions,
            BiFunction<RouteEntryPoint, Supplier<Guard<Call>>, GatewayFilter> filters,
            RouteRemovalListener removals) {
        this.planner = planner;
        this.skipsFaultyDefinitions = skipsFaultyDefinitions;
        this.filters = filters;
        this.removals = removals;
    }

    Map<LocatedRoute, Route> inService() {
        return inService;
    }

    /** Replaces the routes in the scope with {@code found}, and returns all routes then in service. */
    synchronized Collection<Route> replace(Predicate<Route> scope, List<LocatedRoute> found) {
        List<LocatedRoute> before = List.copyOf(inService.keySet());
        // A route that has moved into the scope replaces its old version outside the scope.
        Set<String> identities =
                found.stream().map(route -> route.entryPoint().identity()).collect(Collectors.toSet());
        Stream<LocatedRoute> kept = before.stream()
                .filter(route -> !scope.test(route.route())
                        && !identities.contains(route.entryPoint().identity()));
        List<LocatedRoute> all =
                withoutCopies(Stream.concat(kept, found.stream()).toList());
        Map<LocatedRoute, MisconfigurationException> faults =
                skipsFaultyDefinitions.getAsBoolean() ? FaultyRouteFinder.among(all, before, planner) : Map.of();
        List<LocatedRoute> sound =
                all.stream().filter(route -> !faults.containsKey(route)).toList();

        Map<RouteEntryPoint, GuardHolder> holders = planner.replaceRoutes(LocatedRoute.declarations(sound));
        Map<LocatedRoute, Route> guarded = new LinkedHashMap<>();
        sound.forEach(route -> guarded.put(route, guard(route, requireNonNull(holders.get(route.entryPoint())))));
        inService = guarded;

        faults.forEach(
                (route, fault) -> log.warn("Skipping the faulty " + route.entryPoint() + ". " + fault.getMessage()));
        Set<String> remaining = names(sound).collect(Collectors.toSet());
        Stream.concat(names(before), names(found))
                .filter(name -> !remaining.contains(name))
                .forEach(removals::onRemoved);
        return guarded.values();
    }

    /** Drops the unguarded copy of an annotated Route bean that the application's own locator also publishes. */
    private static List<LocatedRoute> withoutCopies(List<LocatedRoute> routes) {
        Set<String> published = routes.stream()
                .filter(found -> found.source().single())
                .map(found -> found.route().getId())
                .collect(Collectors.toSet());
        return routes.stream()
                .filter(found -> found.source().single()
                        || !published.contains(found.route().getId()))
                .toList();
    }

    private Route guard(LocatedRoute found, GuardHolder holder) {
        StageGuards guards = new StageGuards(holder, found.layout());
        Route route = found.route();
        return Route.async()
                .id(route.getId())
                .uri(route.getUri())
                .order(route.getOrder())
                .asyncPredicate(route.getPredicate())
                .metadata(route.getMetadata())
                .filters(found.layout().filters(stage -> filters.apply(found.entryPoint(), guards.of(stage))))
                .build();
    }

    private static Stream<String> names(List<LocatedRoute> routes) {
        return routes.stream()
                .flatMap(found ->
                        Stream.of(found.route().getId(), found.entryPoint().name()));
    }
}
