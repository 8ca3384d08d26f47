package dev.sluice.internal.config.plan;

import dev.sluice.internal.engine.pipeline.Guard;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A named limit's guard in the current plan. It is looked up once for each plan, not for each call. */
final class LimiterGuard implements Supplier<Guard<LimiterCall>> {

    private record Found(Plan plan, Guard<LimiterCall> guard) {}

    private final Planner planner;
    private final String id;
    private final String name;

    /** Unsynchronized, since it is immutable and a lost update costs only another lookup. */
    private @Nullable Found found;

    LimiterGuard(Planner planner, String id, String name) {
        this.planner = planner;
        this.id = id;
        this.name = name;
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    public Guard<LimiterCall> get() {
        Plan plan = planner.plan();
        Found last = found;
        if (last == null || last.plan != plan) {
            last = new Found(plan, plan.limit(id, name).forLimiter());
            found = last;
        }
        return last.guard;
    }
}
