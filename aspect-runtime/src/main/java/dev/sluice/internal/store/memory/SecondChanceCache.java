package dev.sluice.internal.store.memory;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The slots that a cache has just evicted. A full cache prefers keys that were often used to new ones, and may evict a
 * key between two of its calls. Here each gets a second chance, and the oldest makes room.
 */
final class SecondChanceCache<K, S extends UsageCache.Slot> {
    private final Map<K, S> slots = new LinkedHashMap<>();
    private final long room;
    private final Runnable onLoss;
    private volatile long weight;

    /** @param onLoss runs for each key that it drops */
    SecondChanceCache(long room, Runnable onLoss) {
        this.room = room;
        this.onLoss = onLoss;
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Only under the lock.
    synchronized void add(K key, S slot) {
        remove(key);
        slot.evictedWeight = slot.weight;
        slots.put(key, slot);
        weight += slot.weight;
        while (weight > room) {
            remove(slots.keySet().iterator().next());
            onLoss.run();
        }
    }

    @Nullable
    S get(K key) {
        if (weight == 0) {
            return null;
        }
        synchronized (this) {
            return slots.get(key);
        }
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Only under the lock.
    synchronized void remove(K key) {
        S slot = slots.remove(key);
        if (slot != null) {
            weight -= slot.evictedWeight;
            slot.evictedWeight = 0;
        }
    }

    synchronized List<S> all() {
        return List.copyOf(slots.values());
    }

    synchronized void clear() {
        slots.clear();
        weight = 0;
    }
}
