package dev.sluice.store;

import java.util.Map;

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

    Board board();

    void watch(Watcher watcher);

    @Override
    default Map<String, Object> details() {
        return Map.of(
                "store",
                "redis",
                "available",
                isAvailable(),
                "instances",
                instances(),
                "corruptValues",
                corruptValues());
    }
}
