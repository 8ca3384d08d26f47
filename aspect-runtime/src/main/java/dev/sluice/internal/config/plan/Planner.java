package dev.sluice.internal.config.plan;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import dev.sluice.internal.config.settings.Settings;
import dev.sluice.internal.config.settings.TextParser;
import dev.sluice.internal.engine.breaker.BreakerRegistry;
import dev.sluice.internal.engine.pipeline.Guard;
import java.util.ArrayList;
import java.util.Collection;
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

/**
 * Registers all entry points and keeps a {@link Plan} in force for them. An invalid change leaves the old plan.
 *
 * <p>During start-up, adding methods sets {@code plan} to null, and the next reader plans them all at once. After
 * {@link #endStartUp}, each change is planned immediately. Planning and watchers run under this object's lock; calls
 * read the volatile {@code plan} and {@code settings} without it.
 */
public final class Planner {

    private static final Log log = LogFactory.getLog(Planner.class);

    private final BreakerRegistry breakers;
    private final RateOverrides overrides;
    private final PathSupport pathSupport;
    private final ConfigurableBeanFactory beans;
    private final List<GuardHolder> methods = new ArrayList<>();
    private final List<Runnable> watchers = new ArrayList<>();
    private final Set<String> usedByLimiter = ConcurrentHashMap.newKeySet();
    private List<GuardHolder> routes = List.of();
    private Map<String, PlannedLimit> lastLimits = Map.of();
    private boolean started;
    private volatile Settings settings;
    private volatile @Nullable Plan plan;

    public Planner(
            Settings settings,
            BreakerRegistry breakers,
            RateOverrides overrides,
            PathSupport pathSupport,
            ConfigurableBeanFactory beans) {
        this.pathSupport = pathSupport;
        this.settings = settings;
        this.breakers = breakers;
        this.overrides = overrides;
        this.beans = beans;
    }

    public GuardHolder addEntryPoint(EntryPoint entryPoint, Declaration declaration) {
        return requireNonNull(addEntryPoints(Map.of(entryPoint, declaration)).get(entryPoint));
    }

    /** After start-up, one misconfigured method makes this throw and register none of them. */
    public synchronized Map<EntryPoint, GuardHolder> addEntryPoints(Map<EntryPoint, Declaration> declared) {
        Map<EntryPoint, GuardHolder> holders = new LinkedHashMap<>();
        declared.forEach((entryPoint, declaration) ->
                holders.put(entryPoint, new GuardHolder(entryPoint, declaration, false, this)));
        methods.addAll(holders.values());
        if (!started) {
            plan = null;
            return holders;
        }
        try {
            enforce(settings, routes);
            return holders;
        } catch (RuntimeException e) {
            methods.removeAll(holders.values());
            throw e;
        }
    }

    public synchronized void endStartUp() {
        warnOfUnusedSettings();
        started = true;
    }

    /**
     * Replaces all routes, and replans if any changed. An unchanged route keeps its holder. A route that declares
     * nothing gets a holder too, since a later change of properties may limit it.
     */
    public synchronized <P extends EntryPoint> Map<P, GuardHolder> replaceRoutes(Map<P, Declaration> declared) {
        Map<List<?>, GuardHolder> known = new HashMap<>();
        routes.forEach(holder -> known.put(List.of(holder.entryPoint.identity(), holder.declaration), holder));
        Map<P, GuardHolder> holders = new LinkedHashMap<>();
        declared.forEach((entryPoint, own) -> holders.put(
                entryPoint,
                known.computeIfAbsent(
                        List.of(entryPoint.identity(), own), key -> new GuardHolder(entryPoint, own, true, this))));
        List<GuardHolder> current = holders.values().stream().distinct().toList();
        if (!current.equals(routes)) {
            enforce(settings, current);
        }
        return holders;
    }

    /** A dry run of {@link #replaceRoutes}: throws if the routes are misconfigured, and changes nothing. */
    public synchronized void checkRoutes(Map<? extends EntryPoint, Declaration> declared) {
        Map<List<?>, GuardHolder> distinct = new LinkedHashMap<>();
        declared.forEach((entryPoint, own) -> distinct.putIfAbsent(
                List.of(entryPoint.identity(), own), new GuardHolder(entryPoint, own, true, this)));
        var unused = newPlan(settings, distinct.values());
    }

    public synchronized void replaceSettings(Settings next) {
        enforce(next, routes);
    }

    public Settings settings() {
        return settings;
    }

    /** Runs the watcher now, and whenever another plan comes into force. */
    public synchronized void watch(Runnable watcher) {
        watcher.run();
        watchers.add(watcher);
    }

    public void warnOfUnusedSettings() {
        plan().unusedEntries().stream()
                .filter(entry -> !usedByLimiter.contains(TextParser.canonical(entry.name())))
                .forEach(entry -> log.warn(entry.source().origin().text()
                        + " is used by no method, route or limiter so far; check its name"));
    }

    /** Supplies the named limit's guard from the current plan. Throws at once if there is no such limit. */
    public Supplier<Guard<LimiterCall>> forLimiter(String name) {
        String id = TextParser.canonical(name);
        Supplier<Guard<LimiterCall>> guard = new LimiterGuard(this, id, name);
        if (plan().limit(id, name).tiers().all().isEmpty()) {
            throw new IllegalArgumentException("The limit " + name
                    + " has only concurrent, and a Limiter cannot see a call end; put @RateLimited(name = \"" + name
                    + "\") on the method that does the work");
        }
        usedByLimiter.add(id);
        return guard;
    }

    public boolean isUsedByLimiter(String id) {
        return usedByLimiter.contains(id);
    }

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
        Plan next = newPlan(newSettings, newRoutes);
        next.enforce(breakers);
        settings = newSettings;
        routes = newRoutes;
        lastLimits = next.limits();
        plan = next;
        watchers.forEach(Runnable::run);
        return next;
    }

    private Plan newPlan(Settings from, Collection<GuardHolder> withRoutes) {
        List<GuardHolder> holders =
                Stream.concat(methods.stream(), withRoutes.stream()).toList();
        return from.placeholders()
                .concealing(() -> new Plan(
                        from, holders, new PathPlan(from, pathSupport, this, beans), overrides, lastLimits, beans));
    }
}
