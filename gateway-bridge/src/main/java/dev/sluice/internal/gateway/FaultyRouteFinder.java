package dev.sluice.internal.gateway;

import dev.sluice.internal.config.plan.Planner;
import dev.sluice.internal.config.settings.MisconfigurationException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.cloud.gateway.route.RouteDefinitionRouteLocator;

/**
 * Finds the route definitions to skip under {@code fail-on-route-definition-error=false}. A fault can lie between two
 * routes, such as two rates for one name, so each is tried together with those already accepted.
 */
final class FaultyRouteFinder {

    private final Planner planner;
    private final List<LocatedRoute> accepted = new ArrayList<>();
    private final Map<LocatedRoute, MisconfigurationException> faults = new LinkedHashMap<>();

    private FaultyRouteFinder(Planner planner) {
        this.planner = planner;
    }

    /** @param inService the routes of the last refresh, which win a conflict with new or changed ones */
    static Map<LocatedRoute, MisconfigurationException> among(
            List<LocatedRoute> routes, List<LocatedRoute> inService, Planner planner) {
        FaultyRouteFinder search = new FaultyRouteFinder(planner);
        routes.stream().filter(route -> !maySkip(route)).forEach(search.accepted::add);
        Set<List<?>> unchanged = inService.stream().map(FaultyRouteFinder::key).collect(Collectors.toSet());
        List<LocatedRoute> candidates = routes.stream()
                .filter(FaultyRouteFinder::maySkip)
                .sorted(Comparator.comparing(route -> !unchanged.contains(key(route))))
                .toList();
        // A route may use a limit whose rate a later route declares, so repeat until no more are accepted.
        int tried;
        do {
            tried = candidates.size();
            search.faults.clear();
            search.tryToAccept(candidates);
            candidates = List.copyOf(search.faults.keySet());
        } while (candidates.size() < tried);
        return search.faults;
    }

    private static boolean maySkip(LocatedRoute route) {
        return route.source().routes() instanceof RouteDefinitionRouteLocator
                && !route.layout().listedArguments().isEmpty();
    }

    private static List<?> key(LocatedRoute route) {
        return List.of(route.entryPoint().identity(), route.layout().listedArguments());
    }

    /** Bisects the candidates on a fault, since planning once for each of a thousand routes would be slow. */
    private void tryToAccept(List<LocatedRoute> candidates) {
        if (candidates.isEmpty()) {
            return;
        }
        try {
            planner.checkRoutes(LocatedRoute.declarations(
                    Stream.concat(accepted.stream(), candidates.stream()).toList()));
            accepted.addAll(candidates);
        } catch (MisconfigurationException fault) {
            if (candidates.size() == 1) {
                faults.put(candidates.get(0), fault);
            } else {
                tryToAccept(candidates.subList(0, candidates.size() / 2));
                tryToAccept(candidates.subList(candidates.size() / 2, candidates.size()));
            }
        }
    }
}
