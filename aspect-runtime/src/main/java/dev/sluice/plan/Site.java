package dev.sluice.plan;

import static java.util.Objects.requireNonNull;

import dev.sluice.pipeline.Guard;
import org.jspecify.annotations.Nullable;

/** A place with what is declared on it, and the guard that the plan in force gives it. */
public final class Site {

    final Place place;
    final Declaration declaration;
    private final Planner planner;
    private volatile @Nullable Guard guard;

    Site(Place place, Declaration declaration, Planner planner) {
        this.place = place;
        this.declaration = declaration;
        this.planner = planner;
    }

    public Guard guard() {
        if (guard == null) {
            // Called while the application is still starting.
            planner.plan();
        }
        return requireNonNull(guard);
    }

    void enforce(Guard planned) {
        guard = planned;
    }
}
