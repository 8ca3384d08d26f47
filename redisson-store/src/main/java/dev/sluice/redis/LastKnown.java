package dev.sluice.redis;

import dev.sluice.algorithm.Usage;
import dev.sluice.memory.MemoryBudget;
import dev.sluice.memory.UsageCache;
import dev.sluice.memory.UsageCache.Slot;
import dev.sluice.store.Claim;
import dev.sluice.store.Micros;
import dev.sluice.store.Quota;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What Redis last told this instance of each account, from which an outage starts. Instances tell each other of their
 * resets through Redis, so that none goes on refusing a key that another has reset.
 */
final class LastKnown {
    private static final String EVERYTHING = "*";
    private static final int MOST_RESETS_NAMED = 1000;

    private final Keys keys;

    /** By the name in Redis, which other instances can be told without the caller's key. */
    private final UsageCache<String, Slot> cache;

    private final Set<String> untold = new HashSet<>();
    private volatile String resetsHeard = "";

    LastKnown(Keys keys, MemoryBudget budget, long now) {
        this.keys = keys;
        this.cache = new UsageCache<>(budget, now, () -> {});
    }

    @Nullable
    Usage of(Claim claim, long now) {
        Slot slot = cache.find(keys.of(claim.account()), claim.quota(), now);
        return slot == null ? null : slot.usage;
    }

    void learn(Batch batch) {
        for (Batch.Entry entry : batch.entries()) {
            String name = (String) batch.names.get(entry.index);
            Quota quota = entry.claim.quota();
            Usage usage = entry.usage;
            Slot slot = cache.find(name, quota, batch.redisTime);
            // Usage that runs out within a second is not worth its place.
            if (slot != null || (usage != null && usage.timeToIdle(quota) > Micros.SECOND)) {
                slot = slot != null ? slot : new Slot();
                slot.usage = usage;
                cache.keep(name, slot, quota, entry.exhausted, batch.redisTime);
            }
            if (entry.wasReset) {
                tell(List.of(name));
            }
        }
    }

    /** Forgets everything, and has the other instances do so. */
    void clear() {
        cache.clear();
        tell(List.of(EVERYTHING));
    }

    private synchronized void tell(Collection<String> names) {
        untold.addAll(names);
        if (untold.size() > MOST_RESETS_NAMED) {
            untold.clear();
            untold.add(EVERYTHING);
        }
    }

    /** Sends this instance's resets, and forgets the accounts that others have reset. One call at a time. */
    CompletableFuture<Void> exchangeResets(Chores chores) {
        List<String> own;
        synchronized (this) {
            own = List.copyOf(untold);
            untold.clear();
        }
        return chores.resets(resetsHeard, String.join(" ", own))
                .thenAccept(this::hear)
                .whenComplete((done, failure) -> {
                    if (failure != null) {
                        tell(own);
                    }
                });
    }

    private void hear(List<String> reply) {
        if (!reply.get(0).equals("resets")) {
            throw new IllegalStateException(RedisStatus.OUT_OF_STEP);
        }
        resetsHeard = reply.get(1);
        reply.stream().skip(2).flatMap(names -> Stream.of(names.split(" "))).forEach(name -> {
            if (name.equals(EVERYTHING)) {
                cache.clear();
            } else {
                cache.remove(name);
            }
        });
    }
}
