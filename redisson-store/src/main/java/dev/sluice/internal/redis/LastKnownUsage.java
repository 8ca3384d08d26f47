package dev.sluice.internal.redis;

import static java.util.Objects.requireNonNullElse;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.sluice.internal.store.Charge;
import dev.sluice.internal.store.Micros;
import dev.sluice.internal.store.Quota;
import dev.sluice.internal.store.UsageKey;
import dev.sluice.internal.store.algorithm.Usage;
import dev.sluice.internal.store.memory.MemoryBudget;
import dev.sluice.internal.store.memory.UsageCache;
import dev.sluice.internal.store.memory.UsageCache.Cell;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The usage that Redis last reported for each key, less the resets heard since. Local decisions in an outage start from
 * it. There is no lock: only the key's own sender updates an entry.
 */
final class LastKnownUsage {
    /** The approximate size of one entry of {@link #resets}. */
    private static final int RESET_BYTES = 256;

    private final RedisKeys keys;

    /** Keyed by the name in Redis, which can be broadcast without revealing the client's key. */
    private final UsageCache<String, Cell> cache;

    /** When other instances last reset keys, by Redis's clock. */
    private final Cache<String, Long> resets;

    /** Saves a cache look-up on each call to a limit whose usage is always too short-lived to keep. */
    private final Set<String> limitsEverKept = ConcurrentHashMap.newKeySet();

    final ResetBroadcast broadcast = new ResetBroadcast();

    LastKnownUsage(RedisKeys keys, MemoryBudget budget, long now) {
        this.keys = keys;
        this.cache = new UsageCache<>(budget.tenths(9), now, () -> {});
        this.resets = Caffeine.newBuilder()
                .executor(Runnable::run)
                .maximumSize(budget.tenths(1).bytes() / RESET_BYTES)
                .build();
    }

    @Nullable
    Usage of(Charge charge, long now) {
        Cell cell = cache.find(keys.of(charge.usageKey()), charge.quota(), now);
        return cell == null ? null : cell.usage;
    }

    void learn(Batch batch) {
        for (Batch.Entry entry : batch.entries()) {
            String name = (String) batch.redisKeys.get(entry.index);
            learn(name, entry, batch.redisTime);

            if (entry.wasReset) {
                broadcast.publish(name, batch.redisTime);
            }
        }
    }

    private void learn(String name, Batch.Entry entry, long now) {
        Quota quota = entry.charge.quota();
        // Usage that expires within a second is not worth the memory.
        boolean lasts =
                entry.usage != null && !quota.isHeldUntilReleased() && entry.usage.timeToIdle(quota) > Micros.SECOND;
        if (!lasts && !limitsEverKept.contains(quota.name())) {
            return;
        }
        Cell cell = cache.find(name, quota, now);
        if (cell == null) {
            if (!lasts) {
                return;
            }
            limitsEverKept.add(quota.name());
            cell = new Cell();
        }

        cell.usage = entry.usage;
        cache.keep(name, cell, quota, entry.exhausted, now);
    }

    /** Broadcasts a reset that was made during an outage, and that Redis has yet to apply. */
    void announceReset(UsageKey usageKey, long time) {
        broadcast.publish(keys.of(usageKey), time);
    }

    /** Applies a broadcast reset. {@code remember} keeps its time, so that older usage is not written back. */
    void applyReset(String name, long time, boolean remember) {
        if (name.equals(ResetBroadcast.ANY_KEY)) {
            cache.clear();
            return;
        }
        cache.remove(name);
        if (remember) {
            resets.asMap().merge(name, time, Math::max);
        }
    }

    /** When another instance last reset the key, or 0 if no such reset is remembered. */
    long lastReset(UsageKey usageKey) {
        return resets.estimatedSize() == 0 ? 0 : requireNonNullElse(resets.getIfPresent(keys.of(usageKey)), 0L);
    }

    /** Forgets everything, and has the other instances do so. */
    void clear() {
        cache.clear();
        resets.invalidateAll();
        broadcast.publish(ResetBroadcast.ANY_KEY, 0);
    }
}
