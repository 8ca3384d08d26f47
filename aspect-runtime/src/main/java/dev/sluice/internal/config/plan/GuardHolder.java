package dev.sluice.internal.config.plan;

import static java.util.Objects.requireNonNull;

import dev.sluice.internal.config.expression.Call;
import dev.sluice.internal.config.settings.MisconfigurationException;
import dev.sluice.internal.config.settings.RuleCatalog;
import dev.sluice.internal.config.settings.Settings;
import dev.sluice.internal.config.settings.Source;
import dev.sluice.internal.engine.pipeline.Guard;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Holds an entry point's current guard. The guard is absent until the first plan, and the {@link Planner} replaces it
 * under its own lock with each new plan. Calls read it without locking.
 */
public final class GuardHolder {

    /** @param limitNames the name that the plan gives each declared limit, in the order of the declaration */
    public record Planned(Guard<Call> guard, List<String> limitNames) {}

    final EntryPoint entryPoint;
    final Declaration declaration;
    private final boolean route;
    private final Planner planner;

    private volatile @Nullable Planned planned;

    GuardHolder(EntryPoint entryPoint, Declaration declaration, boolean route, Planner planner) {
        this.entryPoint = entryPoint;
        this.declaration = declaration;
        this.route = route;
        this.planner = planner;
    }

    public Guard<Call> guard() {
        if (planned == null) {
            // A call arrived during start-up, before the first plan that includes this entry point.
            planner.plan();
        }
        return planned().guard();
    }

    /** The guard with its limits' names, for a route that enforces its limits at several stages. */
    public Planned planned() {
        return requireNonNull(planned);
    }

    /** The declaration with placeholders resolved. A route also gains the rules whose {@code routes} match its id. */
    Declaration declaredUnder(Settings settings) {
        Declaration own = declaration.resolved(settings.placeholders());
        if (!route) {
            return own;
        }
        Source breaker = own.breaker() != null ? null : matchingBreaker(settings.breakers());
        return own.within(new Declaration(settings.limits().forRoute(entryPoint.name()), breaker));
    }

    private @Nullable Source matchingBreaker(RuleCatalog breakers) {
        List<Source> matching = breakers.forRoute(entryPoint.name());
        if (matching.size() > 1) {
            throw new MisconfigurationException(
                    entryPoint.toString(),
                    "a route has one breaker, but the routes of "
                            + matching.get(0).origin().text() + " and "
                            + matching.get(1).origin().text() + " both match it; narrow one");
        }
        return matching.isEmpty() ? null : matching.get(0);
    }

    void enforce(Guard<Call> next, List<String> limitNames) {
        planned = new Planned(next, limitNames);
    }
}
