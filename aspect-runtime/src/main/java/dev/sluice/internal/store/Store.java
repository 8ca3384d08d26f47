package dev.sluice.internal.store;

import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** Keeps what callers have used. */
public interface Store {

    /**
     * Carries out the request atomically, after those that this thread submitted before. Never blocks. The future may
     * complete on a thread of the store's, on which no application code must run.
     */
    CompletableFuture<Verdict> submit(StoreRequest request);

    /** Forgets all usage, and returns when that is done. */
    void clear();

    /** How many accounts lost their usage for want of room in this instance. */
    default long evictions() {
        return 0;
    }

    /** Its state, for an operator. */
    default Map<String, Object> details() {
        return Map.of("store", "memory");
    }
}
