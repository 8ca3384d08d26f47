package dev.sluice.plan;

import static java.util.Objects.requireNonNullElseGet;

import dev.sluice.breaker.Breakers;
import dev.sluice.pipeline.Guard;
import dev.sluice.pipeline.Limit;
import dev.sluice.settings.Catalog;
import dev.sluice.settings.MisconfigurationException;
import dev.sluice.settings.Source;
import dev.sluice.settings.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;

/** Knows every site, and keeps a plan in force for them. A faulty change leaves the last plan as it was. */
public final class Planner {

    private static final Log log = LogFactory.getLog(Planner.class);

    private final Catalog limits;
    private final Catalog breakers;
    private final Breakers liveBreakers;
    private final ConfigurableBeanFactory beans;
    private final List<Site> methods = new ArrayList<>();
    private final Set<String> usedByCode = ConcurrentHashMap.newKeySet();
    private List<Site> routes = List.of();

    /** Null while methods are waiting to be planned. */
    private volatile @Nullable Plan plan;

    public Planner(Catalog limits, Catalog breakers, Breakers liveBreakers, ConfigurableBeanFactory beans) {
        this.limits = limits;
        this.breakers = breakers;
        this.liveBreakers = liveBreakers;
        this.beans = beans;
    }

    /** Adds a method, to be planned with the others. */
    public synchronized Site addMethod(Place place, Declaration declaration) {
        Site site = new Site(place, declaration, this);
        methods.add(site);
        plan = null;
        return site;
    }

    /**
     * Replaces all routes, and plans at once if any has changed. An unchanged route keeps its site; one for which
     * neither it nor the properties declare anything has none.
     */
    public synchronized <P extends Place> Map<P, Site> replaceRoutes(Map<P, Declaration> declared) {
        Map<List<?>, Site> known = new HashMap<>();
        routes.forEach(site -> known.put(List.of(site.place.identity(), site.declaration), site));
        Map<P, Site> sites = new LinkedHashMap<>();
        declared.forEach((place, own) -> {
            Declaration all = own.within(
                    new Declaration(limits.forRoute(place.name()), own.breaker() != null ? null : breakerFor(place)));
            if (!all.isEmpty()) {
                sites.put(
                        place,
                        known.computeIfAbsent(List.of(place.identity(), all), key -> new Site(place, all, this)));
            }
        });
        List<Site> current = sites.values().stream().distinct().toList();
        if (!current.equals(routes)) {
            enforce(current);
        }
        return sites;
    }

    private @Nullable Source breakerFor(Place route) {
        List<Source> matching = breakers.forRoute(route.name());
        if (matching.size() > 1) {
            throw new MisconfigurationException(
                    route.toString(),
                    "a route has one breaker, but the routes of "
                            + matching.get(0).place() + " and "
                            + matching.get(1).place() + " both match it; narrow one");
        }
        return matching.isEmpty() ? null : matching.get(0);
    }

    /** Plans whatever is left, and says what the properties set in vain. */
    public void finishStartUp() {
        plan().idle().stream()
                .filter(entry -> !usedByCode.contains(Text.canonical(entry.name())))
                .forEach(entry -> log.warn(
                        entry.source().place() + " is used by no method, route or limiter so far; check its name"));
    }

    /** A limit as plain code uses it, under whatever plan is in force at each call. */
    public Supplier<Guard> forCode(String name) {
        String id = Text.canonical(name);
        Supplier<Guard> guard = () -> {
            Map<String, Guard> known = plan().forCode();
            Guard found = known.get(id);
            if (found == null) {
                throw new IllegalArgumentException(
                        "There is no limit named " + name + "; set sluice.limits." + name + ".rate, or use one of "
                                + known.values().stream()
                                        .flatMap(other -> other.limits().stream())
                                        .map(Limit::name)
                                        .toList());
            }
            return found;
        };
        var unused = guard.get();
        usedByCode.add(id);
        return guard;
    }

    Plan plan() {
        Plan current = plan;
        if (current != null) {
            return current;
        }
        synchronized (this) {
            return requireNonNullElseGet(plan, () -> enforce(routes));
        }
    }

    private Plan enforce(List<Site> newRoutes) {
        Plan next = new Plan(
                limits,
                breakers,
                Stream.concat(methods.stream(), newRoutes.stream()).toList(),
                beans);
        next.enforce(liveBreakers);
        routes = newRoutes;
        plan = next;
        return next;
    }
}
