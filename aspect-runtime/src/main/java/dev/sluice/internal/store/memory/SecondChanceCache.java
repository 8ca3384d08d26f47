package dev.sluice.internal.store.memory;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Holds the cells that Caffeine has just evicted, and drops the oldest when full. A full Caffeine cache prefers keys
 * used often to new ones, and could otherwise lose a new key between two of its calls. This object's lock guards all
 * changes; {@code weight} is volatile so that {@link #get} can skip the lock when the cache is empty.
 */
final class SecondChanceCache<K, S extends UsageCache.Cell> {
    private final Map<K, S> cells = new LinkedHashMap<>();
    private final long maxWeight;
    private final Runnable onLoss;
    private volatile long weight;

    /** @param onLoss runs for each key that is dropped */
    SecondChanceCache(long maxWeight, Runnable onLoss) {
        this.maxWeight = maxWeight;
        this.onLoss = onLoss;
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Only under the lock.
    synchronized void add(K key, S cell) {
        remove(key);
        cell.evictedWeight = cell.weight;
        cells.put(key, cell);
        weight += cell.weight;
        while (weight > maxWeight) {
            remove(cells.keySet().iterator().next());
            onLoss.run();
        }
    }

    @Nullable
    S get(K key) {
        if (weight == 0) {
            return null;
        }
        synchronized (this) {
            return cells.get(key);
        }
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Only under the lock.
    synchronized void remove(K key) {
        S cell = cells.remove(key);
        if (cell != null) {
            weight -= cell.evictedWeight;
            cell.evictedWeight = 0;
        }
    }

    synchronized List<S> all() {
        return List.copyOf(cells.values());
    }

    synchronized void clear() {
        cells.clear();
        weight = 0;
    }
}
