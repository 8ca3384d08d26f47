package dev.sluice.gateway;

import dev.sluice.plan.Declaration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.springframework.cloud.gateway.route.Route;

/** A route as its locator gave it, before it is planned. */
record FoundRoute(RoutePlace place, RouteSources.Origin origin, FilterLayout layout) {

    /** Throws if the arguments of a filter are faulty. */
    static Map<RoutePlace, Declaration> declarations(List<FoundRoute> routes) {
        Map<RoutePlace, Declaration> declared = new LinkedHashMap<>();
        routes.forEach(found ->
                declared.put(found.place, found.layout.declaredOn(found.place).within(found.origin.declared())));
        return declared;
    }

    Route route() {
        return place.route;
    }
}
