package dev.sluice.internal.store;

/** A store that all instances use, and that can therefore be away. */
public interface SharedStore extends Store {

    /** Hears of the store's round trips, on its own threads. */
    interface Watcher {
        Watcher NONE = new Watcher() {};

        default void answered(int calls, long nanos) {}

        default void failed() {}
    }

    /** Whether it is deciding every limit. */
    boolean isAvailable();

    /** How many instances use it, as last known. */
    int instances();

    /** How many values this instance found that something else had written. */
    long corruptValues();

    SharedMap sharedMap();

    void watch(Watcher watcher);
}
