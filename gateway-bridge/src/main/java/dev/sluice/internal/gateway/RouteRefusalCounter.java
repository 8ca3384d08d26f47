package dev.sluice.internal.gateway;

/** Counts the requests that limits refuse, by route. */
public interface RouteRefusalCounter extends RouteRemovalListener {

    RouteRefusalCounter UNCOUNTED = route -> () -> {};

    Runnable counter(String route);

    @Override
    default void onRemoved(String route) {}
}
