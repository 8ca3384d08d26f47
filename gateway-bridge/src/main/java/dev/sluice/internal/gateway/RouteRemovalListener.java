package dev.sluice.internal.gateway;

/** A bean that keeps something for each route, and must drop it when the route is gone. */
public interface RouteRemovalListener {

    /** @param route its id, or the name that it had for want of one */
    void onRemoved(String route);
}
