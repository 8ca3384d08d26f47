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
import dev.sluice.internal.store.memory.UsageCache.Slot;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** What Redis last told this instance of each account, from which an outage starts. */
final class LastKnownUsage {
    /** About what the time of a reset takes, with its key's name. */
    private static final int RESET_BYTES = 256;

    private final RedisKeys keys;

    /** By the name in Redis, which other instances can be told without the caller's key. */
    private final UsageCache<String, Slot> cache;

    /** When other instances last reset keys, by Redis's clock. */
    private final Cache<String, Long> resets;

    /** Spares a look-up for each call to a limit whose usage never lasts. */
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
        Slot slot = cache.find(keys.of(charge.usageKey()), charge.quota(), now);
        return slot == null ? null : slot.usage;
    }

    void learn(Batch batch) {
        for (Batch.Entry entry : batch.entries()) {
            String name = (String) batch.names.get(entry.index);
            learn(name, entry, batch.redisTime);

            if (entry.wasReset) {
                broadcast.tell(name, batch.redisTime);
            }
        }
    }

    private void learn(String name, Batch.Entry entry, long now) {
        Quota quota = entry.charge.quota();
        // Usage that runs out within a second is not worth its place.
        boolean lasts = entry.usage != null && entry.usage.timeToIdle(quota) > Micros.SECOND;
        if (!lasts && !limitsEverKept.contains(quota.name())) {
            return;
        }
        Slot slot = cache.find(name, quota, now);
        if (slot == null) {
            if (!lasts) {
                return;
            }
            limitsEverKept.add(quota.name());
            slot = new Slot();
        }

        slot.usage = entry.usage;
        cache.keep(name, slot, quota, entry.exhausted, now);
    }

    /** For a reset that Redis has yet to carry out. */
    void announceReset(UsageKey usageKey, long time) {
        broadcast.tell(keys.of(usageKey), time);
    }

    /** @param remember whether the time may still be asked for */
    void wasReset(String name, long time, boolean remember) {
        if (name.equals(ResetBroadcast.ANY_KEY)) {
            cache.clear();
            return;
        }
        cache.remove(name);
        if (remember) {
            resets.asMap().merge(name, time, Math::max);
        }
    }

    /** When another instance last reset it, as far as this one has heard; else 0. */
    long lastReset(UsageKey usageKey) {
        return resets.estimatedSize() == 0 ? 0 : requireNonNullElse(resets.getIfPresent(keys.of(usageKey)), 0L);
    }

    /** Forgets everything, and has the other instances do so. */
    void clear() {
        cache.clear();
        resets.invalidateAll();
        broadcast.tell(ResetBroadcast.ANY_KEY, 0);
    }
}
