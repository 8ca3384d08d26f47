package dev.sluice.internal.store.memory;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Expiry;
import com.github.benmanes.caffeine.cache.RemovalCause;
import dev.sluice.annotation.Algorithm;
import dev.sluice.internal.store.Micros;
import dev.sluice.internal.store.Quota;
import dev.sluice.internal.store.algorithm.RequestEvaluator;
import dev.sluice.internal.store.algorithm.Usage;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Holds each key's usage until it expires, within a memory budget.
 *
 * <p>An eviction resets a key's usage, so two tenths of the budget are out of reach of a flood of new keys: one for a
 * second reference to keys that were refused, and one for blocks. An evicted cell moves to a {@link SecondChanceCache}.
 * A cell is put again whenever it has to live longer, so an expiry can never lose a charge. The caches are thread-safe,
 * but cells are not: users of this class must keep two threads from changing one key at once.
 */
public final class UsageCache<K, S extends UsageCache.Cell> {
    /** The heap size of a key, its cell, and the cache's own nodes. */
    private static final int ENTRY_BYTES = 288;

    /** One key's usage, which changes in place. */
    public static class Cell {
        public @Nullable Usage usage;
        long expiry;
        int weight;
        /** The cell's weight in a {@link SecondChanceCache}, or 0 if it is not in one. */
        int evictedWeight;

        int lastAccess;
        boolean wasRefused;

        protected int bytes() {
            return usage == null ? 0 : usage.bytes();
        }
    }

    private final MemoryBudget budget;

    private final Cache<K, S> all;
    private final Cache<K, S> refused;
    private final Cache<K, S> blocks;
    private final SecondChanceCache<K, S> evicted;
    private final SecondChanceCache<K, S> evictedBlocks;

    /** The caches' clock: the time of a recent request, which is cheaper to read than the real clock. */
    private volatile long recentTime;

    /** @param onEviction runs for each key that loses its usage because the budget is full */
    public UsageCache(MemoryBudget budget, long now, Runnable onEviction) {
        this.budget = budget;
        this.recentTime = now;
        long twentieth = budget.bytes() / 20;
        this.evicted = new SecondChanceCache<>(4 * twentieth, onEviction);
        this.evictedBlocks = new SecondChanceCache<>(twentieth, onEviction);
        this.all = cache(12 * twentieth, evicted);
        this.refused = cache(2 * twentieth, evicted);
        this.blocks = cache(twentieth, evictedBlocks);
    }

    public @Nullable S find(K key, Quota quota, long now) {
        if (Math.abs(now - recentTime) > Micros.SECOND / 10) {
            recentTime = now;
        }
        if (quota.isBlock()) {
            return find(key, blocks, evictedBlocks);
        }

        S cell = all.policy().getIfPresentQuietly(key);
        if (cell != null && cell.lastAccess != (int) recentTime) {
            // Recording an access costs as much as a decision, so record at most ten a second for each key.
            cell.lastAccess = (int) recentTime;
            var unused = all.getIfPresent(key);
        }
        return cell != null ? cell : find(key, refused, evicted);
    }

    private @Nullable S find(K key, Cache<K, S> cache, SecondChanceCache<K, S> secondChance) {
        S cell = cache.getIfPresent(key);
        return cell != null ? cell : secondChance.get(key);
    }

    /** Stores a cell, new or changed, until its usage has expired under this quota. */
    public void keep(K key, S cell, Quota quota, boolean wasRefused, long now) {
        Usage usage = cell.usage;
        if (usage == null) {
            return;
        }
        long timeToLive = RequestEvaluator.timeToLive(quota, usage, now);
        // Only a sliding window's usage grows, so other cells are weighed once.
        int bytes = cell.weight > 0 && quota.algorithm() != Algorithm.SLIDING_WINDOW ? 0 : ENTRY_BYTES + cell.bytes();
        if (now + timeToLive > cell.expiry || bytes > cell.weight || cell.evictedWeight > 0) {
            // Pad the expiry and the size, so that a busy key is rarely put again.
            put(key, cell, quota, now + timeToLive + timeToLive / 8 + Micros.SECOND, bytes + bytes / 8);
        }

        if (wasRefused && !quota.isBlock() && refused.getIfPresent(key) == null) {
            cell.wasRefused = true;
            refused.put(key, cell);
        }
    }

    private void put(K key, S cell, Quota quota, long expiry, int bytes) {
        if (cell.evictedWeight > 0) {
            (quota.isBlock() ? evictedBlocks : evicted).remove(key);
        }
        cell.expiry = Math.max(cell.expiry, expiry);
        cell.weight = bytes > 0 ? budget.weigh(bytes) : cell.weight;
        (quota.isBlock() ? blocks : all).put(key, cell);
        if (cell.wasRefused) {
            refused.asMap().replace(key, cell);
        }
    }

    public void remove(K key) {
        caches().forEach(cache -> cache.invalidate(key));
        evicted.remove(key);
        evictedBlocks.remove(key);
    }

    public void clear() {
        caches().forEach(Cache::invalidateAll);
        evicted.clear();
        evictedBlocks.clear();
    }

    /** All cells, cache by cache, blocks first. A key that was refused may be in two collections. */
    public List<Collection<S>> cells() {
        return List.of(
                blocks.asMap().values(),
                evictedBlocks.all(),
                refused.asMap().values(),
                all.asMap().values(),
                evicted.all());
    }

    /** How many keys are held; a key that was refused may count twice. */
    public long size() {
        caches().forEach(Cache::cleanUp);
        return cells().stream().mapToLong(Collection::size).sum();
    }

    private List<Cache<K, S>> caches() {
        return List.of(blocks, refused, all);
    }

    private Cache<K, S> cache(long bytes, SecondChanceCache<K, S> secondChance) {
        return Caffeine.newBuilder()
                .maximumWeight(bytes)
                .weigher((K key, S cell) -> cell.weight)
                .executor(Runnable::run)
                .ticker(() -> recentTime * 1000)
                .expireAfter(new CellExpiry())
                .evictionListener((key, cell, cause) -> {
                    if (cause == RemovalCause.SIZE && isHeldOnce(requireNonNull(key))) {
                        secondChance.add(key, requireNonNull(cell));
                    }
                })
                .build();
    }

    private boolean isHeldOnce(K key) {
        return !all.asMap().containsKey(key) || !refused.asMap().containsKey(key);
    }

    private final class CellExpiry implements Expiry<K, S> {
        @Override
        public long expireAfterCreate(K key, S cell, long nanos) {
            return TimeUnit.MICROSECONDS.toNanos(Math.max(0, cell.expiry - recentTime));
        }

        @Override
        public long expireAfterUpdate(K key, S cell, long nanos, long left) {
            return expireAfterCreate(key, cell, nanos);
        }

        @Override
        public long expireAfterRead(K key, S cell, long nanos, long left) {
            return left;
        }
    }
}
