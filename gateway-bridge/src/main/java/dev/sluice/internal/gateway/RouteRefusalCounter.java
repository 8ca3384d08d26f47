package dev.sluice.internal.gateway;

/** Counts the requests that limits refuse, by route. */
public interface RouteRefusalCounter extends RouteRemovalListener {

    RouteRefusalCounter UNCOUNTED = route -> () -> {};

    /** What to run at each of the route's refusals. */
    Runnable counter(String route);

    @Override
    default void onRemoved(String route) {}
}
