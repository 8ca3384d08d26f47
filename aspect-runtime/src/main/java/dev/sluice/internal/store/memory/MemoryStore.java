package dev.sluice.internal.store.memory;

import dev.sluice.internal.store.Charge;
import dev.sluice.internal.store.Micros;
import dev.sluice.internal.store.Store;
import dev.sluice.internal.store.StoreRequest;
import dev.sluice.internal.store.UsageKey;
import dev.sluice.internal.store.Verdict;
import dev.sluice.internal.store.algorithm.RequestEvaluator;
import dev.sluice.internal.store.algorithm.Usage;
import dev.sluice.internal.store.memory.UsageCache.Slot;
import java.time.Clock;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps usage in this instance, within a budget. A key's usage is read and changed only under its stripe's lock. */
public final class MemoryStore implements Store {
    private static final int STRIPES = Long.SIZE;

    private final Clock clock;
    private final Object[] locks = Stream.generate(Object::new).limit(STRIPES).toArray();
    private final EvictionCounter evictions = new EvictionCounter();
    private final UsageCache<UsageKey, Slot> cache;

    public MemoryStore(Clock clock, MemoryBudget budget) {
        this.clock = clock;
        this.cache = new UsageCache<>(budget, Micros.now(clock), evictions);
    }

    @Override
    public CompletableFuture<Verdict> submit(StoreRequest request) {
        long stripes = 0;
        for (int i = 0; i < request.charges().size(); i++) {
            stripes |= 1L << Math.floorMod(request.charges().get(i).usageKey().hashCode(), STRIPES);
        }
        return CompletableFuture.completedFuture(lockAndApply(stripes, request));
    }

    @Override
    public void clear() {
        cache.clear();
    }

    @Override
    public long evictions() {
        return evictions.count();
    }

    /** How many keys are held; a key that was refused may count twice. */
    public long size() {
        return cache.size();
    }

    /** Locks in ascending order, so that requests for several keys cannot deadlock. */
    private Verdict lockAndApply(long stripes, StoreRequest request) {
        synchronized (locks[Long.numberOfTrailingZeros(stripes)]) {
            long rest = stripes & (stripes - 1);
            return rest == 0 ? apply(request) : lockAndApply(rest, request);
        }
    }

    private Verdict apply(StoreRequest request) {
        long now = Micros.now(clock);
        List<Charge> charges = request.charges();
        if (charges.size() == 1) {
            // Most requests have one charge, and allocating an array would cost as much as the lookup.
            Slot slot = find(charges.get(0), now);
            @Nullable Usage[] usage = {slot.usage};
            Verdict verdict = RequestEvaluator.apply(request, usage, now);
            keep(charges.get(0), slot, usage[0], !verdict.allowed(), now);
            return verdict;
        }
        Slot[] slots = new Slot[charges.size()];
        @Nullable Usage[] usages = new Usage[slots.length];
        for (int i = 0; i < slots.length; i++) {
            slots[i] = find(charges.get(i), now);
            usages[i] = slots[i].usage;
        }
        Verdict verdict = RequestEvaluator.apply(request, usages, now);
        for (int i = 0; i < slots.length; i++) {
            keep(charges.get(i), slots[i], usages[i], !verdict.balances().get(i).fits(), now);
        }
        return verdict;
    }

    private Slot find(Charge charge, long now) {
        Slot slot = cache.find(charge.usageKey(), charge.quota(), now);
        if (slot == null) {
            return new Slot();
        }
        Usage usage = slot.usage;
        if (usage != null && usage.at() > now + Micros.SECOND) {
            // The clock was set back. Without a rewind, no permit would be freed until it caught up.
            slot.usage = usage.rewind(charge.quota(), usage.at() - now);
        }
        return slot;
    }

    private void keep(Charge charge, Slot slot, @Nullable Usage usage, boolean wasRefused, long now) {
        slot.usage = usage;
        cache.keep(charge.usageKey(), slot, charge.quota(), wasRefused, now);
    }
}
