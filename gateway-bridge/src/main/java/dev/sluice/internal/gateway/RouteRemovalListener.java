package dev.sluice.internal.gateway;

/** A bean that keeps something for each route, and must drop it when the route is gone. */
public interface RouteRemovalListener {

    /** @param route the route's id, or its generated name if it had no id */
    void onRemoved(String route);
}
