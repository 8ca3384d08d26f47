package dev.sluice.internal.store;

import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Keeps the usage of every key, and applies charges to it. */
public interface Store {

    /**
     * Carries out the request atomically, after any that this thread submitted before. Never blocks. The future may
     * complete on one of the store's threads, where application code must not run.
     */
    CompletableFuture<Verdict> submit(StoreRequest request);

    /**
     * Takes or refuses a cost of at least 1, under a {@linkplain Quota#isPlain plain} quota, if the store can decide that
     * from memory. Otherwise it returns null, and the caller must {@link #submit} a request.
     */
    default @Nullable Balance acquireAtOnce(Quota quota, UsageKey usageKey, long cost) {
        return null;
    }

    /** Forgets all usage, and returns when that is done. */
    void clear();

    /** How many keys lost their usage because this instance's memory budget was full. */
    default long evictions() {
        return 0;
    }

    /** The store's state, as shown to operators. */
    default Map<String, Object> details() {
        return Map.of("store", "memory");
    }
}
