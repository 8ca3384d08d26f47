package dev.sluice.aop;

import dev.sluice.plan.Site;
import java.util.function.Supplier;

/** One {@code RouterFunction} bean, ready for requests. Each is a {@link RouterCall}. */
public final class GuardedRouter {

    final Site site;
    final RouterPlace place;
    final Flow flow;

    /** The object whose methods are its fallbacks. */
    final Supplier<Object> owner;

    final GuardInterceptor ownersGuard;

    GuardedRouter(Site site, RouterPlace place, Flow flow, Supplier<Object> owner, GuardInterceptor ownersGuard) {
        this.ownersGuard = ownersGuard;
        this.site = site;
        this.place = place;
        this.flow = flow;
        this.owner = owner;
    }
}
