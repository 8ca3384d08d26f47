package dev.sluice.internal.gateway;

import dev.sluice.internal.config.plan.Declaration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.springframework.cloud.gateway.route.Route;

/** A route as its locator gave it, before it is planned. */
record LocatedRoute(RouteEntryPoint entryPoint, RouteSources.RouteSource source, FilterLayout layout) {

    static Map<RouteEntryPoint, Declaration> declarations(List<LocatedRoute> routes) {
        Map<RouteEntryPoint, Declaration> declared = new LinkedHashMap<>();
        routes.forEach(found -> declared.put(
                found.entryPoint, found.layout.declaredOn(found.entryPoint).within(found.source.declared())));
        return declared;
    }

    Route route() {
        return entryPoint.route;
    }
}
