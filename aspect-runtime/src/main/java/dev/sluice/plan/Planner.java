package dev.sluice.plan;

import dev.sluice.breaker.Breakers;
import dev.sluice.settings.SluiceProperties;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;

/** Knows every site, and keeps a plan in force for them. A faulty change leaves the last plan as it was. */
public final class Planner {

    private final SluiceProperties properties;
    private final Breakers breakers;
    private final ConfigurableBeanFactory beans;
    private final List<Site> methods = new ArrayList<>();
    private List<Site> routes = List.of();
    private boolean planned;

    public Planner(SluiceProperties properties, Breakers breakers, ConfigurableBeanFactory beans) {
        this.properties = properties;
        this.breakers = breakers;
        this.beans = beans;
    }

    /** Adds a method, to be planned with the others. */
    public synchronized Site addMethod(Place place, Declaration declaration) {
        Site site = new Site(place, declaration, this);
        methods.add(site);
        planned = false;
        return site;
    }

    /** Replaces all routes, and plans at once if any has changed. An unchanged route keeps its site. */
    public synchronized <P extends Place> Map<P, Site> replaceRoutes(Map<P, Declaration> declared) {
        Map<List<?>, Site> known = new HashMap<>();
        routes.forEach(site -> known.put(List.of(site.place.identity(), site.declaration), site));
        Map<P, Site> sites = new LinkedHashMap<>();
        declared.forEach((place, declaration) -> sites.put(
                place,
                known.computeIfAbsent(
                        List.of(place.identity(), declaration), key -> new Site(place, declaration, this))));
        List<Site> current = sites.values().stream().distinct().toList();
        if (!current.equals(routes)) {
            enforce(current);
        }
        return sites;
    }

    /** Plans whatever was added since the last plan. */
    public synchronized void plan() {
        if (!planned) {
            enforce(routes);
        }
    }

    private void enforce(List<Site> newRoutes) {
        new Plan(properties, Stream.concat(methods.stream(), newRoutes.stream()).toList(), beans).enforce(breakers);
        routes = newRoutes;
        planned = true;
    }
}
