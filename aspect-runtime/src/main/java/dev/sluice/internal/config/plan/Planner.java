package dev.sluice.internal.config.plan;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import dev.sluice.internal.config.settings.Settings;
import dev.sluice.internal.config.settings.TextParser;
import dev.sluice.internal.engine.breaker.BreakerRegistry;
import dev.sluice.internal.engine.pipeline.Guard;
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

    private final BreakerRegistry breakers;
    private final RateOverrides overrides;
    private final ConfigurableBeanFactory beans;
    private final List<GuardHolder> methods = new ArrayList<>();
    private final List<Runnable> watchers = new ArrayList<>();
    private final Set<String> usedByCode = ConcurrentHashMap.newKeySet();
    private List<GuardHolder> routes = List.of();
    private Map<String, PlannedLimit> lastLimits = Map.of();
    private boolean started;
    private volatile Settings settings;

    /** Null while methods are waiting to be planned. */
    private volatile @Nullable Plan plan;

    public Planner(
            Settings settings, BreakerRegistry breakers, RateOverrides overrides, ConfigurableBeanFactory beans) {
        this.settings = settings;
        this.breakers = breakers;
        this.overrides = overrides;
        this.beans = beans;
    }

    public GuardHolder addMethod(EntryPoint place, Declaration declaration) {
        return requireNonNull(addMethods(Map.of(place, declaration)).get(place));
    }

    /** During start-up they are planned later, with the others. After it they are planned now, or refused together. */
    public synchronized Map<EntryPoint, GuardHolder> addMethods(Map<EntryPoint, Declaration> declared) {
        Map<EntryPoint, GuardHolder> sites = new LinkedHashMap<>();
        declared.forEach((place, declaration) -> sites.put(place, new GuardHolder(place, declaration, false, this)));
        methods.addAll(sites.values());
        if (!started) {
            plan = null;
            return sites;
        }
        try {
            enforce(settings, routes);
            return sites;
        } catch (RuntimeException e) {
            methods.removeAll(sites.values());
            throw e;
        }
    }

    /** Plans whatever is left. */
    public synchronized void endStartUp() {
        warnOfIdleSettings();
        started = true;
    }

    /**
     * Replaces all routes, and plans at once if any has changed. An unchanged route keeps its site. Even one that
     * declares nothing has a site, since the properties may come to limit it.
     */
    public synchronized <P extends EntryPoint> Map<P, GuardHolder> replaceRoutes(Map<P, Declaration> declared) {
        Map<List<?>, GuardHolder> known = new HashMap<>();
        routes.forEach(site -> known.put(List.of(site.place.identity(), site.declaration), site));
        Map<P, GuardHolder> sites = new LinkedHashMap<>();
        declared.forEach((place, own) -> sites.put(
                place,
                known.computeIfAbsent(List.of(place.identity(), own), key -> new GuardHolder(place, own, true, this))));
        List<GuardHolder> current = sites.values().stream().distinct().toList();
        if (!current.equals(routes)) {
            enforce(settings, current);
        }
        return sites;
    }

    /** Throws what {@link #replaceRoutes} would, and changes nothing. */
    public synchronized void checkRoutes(Map<? extends EntryPoint, Declaration> declared) {
        Map<List<?>, GuardHolder> distinct = new LinkedHashMap<>();
        declared.forEach((place, own) ->
                distinct.putIfAbsent(List.of(place.identity(), own), new GuardHolder(place, own, true, this)));
        List<GuardHolder> sites =
                Stream.concat(methods.stream(), distinct.values().stream()).toList();
        var unused = new Plan(settings, sites, overrides, lastLimits, beans);
    }

    public synchronized void replaceSettings(Settings next) {
        enforce(next, routes);
    }

    /** Those in force. */
    public Settings settings() {
        return settings;
    }

    /** Runs the watcher now, and whenever another plan comes into force. */
    public synchronized void watch(Runnable watcher) {
        watcher.run();
        watchers.add(watcher);
    }

    /** Says what the properties set in vain. */
    public void warnOfIdleSettings() {
        plan().idle().stream()
                .filter(entry -> !usedByCode.contains(TextParser.canonical(entry.name())))
                .forEach(entry -> log.warn(entry.source().origin().text()
                        + " is used by no method, route or limiter so far; check its name"));
    }

    /** A limit as plain code uses it, under whatever plan is in force at each call. */
    public Supplier<Guard<LimiterCall>> forCode(String name) {
        String id = TextParser.canonical(name);
        Supplier<Guard<LimiterCall>> guard = () -> plan().limit(id, name).forCode();
        var unused = guard.get();
        usedByCode.add(id);
        return guard;
    }

    public boolean isUsedByCode(String id) {
        return usedByCode.contains(id);
    }

    /** The one in force. */
    public Plan plan() {
        Plan current = plan;
        if (current != null) {
            return current;
        }
        synchronized (this) {
            return requireNonNullElseGet(plan, () -> enforce(settings, routes));
        }
    }

    private Plan enforce(Settings newSettings, List<GuardHolder> newRoutes) {
        List<GuardHolder> sites =
                Stream.concat(methods.stream(), newRoutes.stream()).toList();
        Plan next =
                newSettings.placeholders().concealing(() -> new Plan(newSettings, sites, overrides, lastLimits, beans));
        next.enforce(breakers);
        settings = newSettings;
        routes = newRoutes;
        lastLimits = next.limits();
        plan = next;
        watchers.forEach(Runnable::run);
        return next;
    }
}
