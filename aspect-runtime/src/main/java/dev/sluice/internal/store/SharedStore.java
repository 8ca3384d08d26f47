package dev.sluice.internal.store;

/** A store that all instances share, and that can therefore be unavailable. */
public interface SharedStore extends Store {

    /** Is notified of the store's round trips, on the store's threads. */
    interface Watcher {
        Watcher NONE = new Watcher() {};

        default void answered(int calls, long nanos) {}

        default void failed() {}
    }

    /** Whether the shared store is deciding every limit, with no outage in progress. */
    boolean isAvailable();

    /** How many instances use the store, as last known. */
    int instances();

    /** How many stored values this instance found that Sluice did not write. */
    long corruptValues();

    SharedMap sharedMap();

    void watch(Watcher watcher);
}
