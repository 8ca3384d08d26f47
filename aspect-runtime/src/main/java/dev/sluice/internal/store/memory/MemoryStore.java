package dev.sluice.internal.store.memory;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.internal.store.Balance;
import dev.sluice.internal.store.Charge;
import dev.sluice.internal.store.Micros;
import dev.sluice.internal.store.Quota;
import dev.sluice.internal.store.Store;
import dev.sluice.internal.store.StoreRequest;
import dev.sluice.internal.store.UsageKey;
import dev.sluice.internal.store.Verdict;
import dev.sluice.internal.store.algorithm.FixedWindowUsage;
import dev.sluice.internal.store.algorithm.RequestEvaluator;
import dev.sluice.internal.store.algorithm.Usage;
import dev.sluice.internal.store.memory.UsageCache.Cell;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps usage in this instance, within a budget. A key's usage is read and changed only under its stripe's lock. */
public final class MemoryStore implements Store {
    private static final int STRIPES = Long.SIZE;

    private final Clock clock;

    /** Monitors, since a contended {@code Lock} parks its thread, which BlockHound forbids on an event loop. */
    private final Object[] locks = Stream.generate(Object::new).limit(STRIPES).toArray();

    private final EvictionCounter evictions = new EvictionCounter();
    private final UsageCache<UsageKey, Cell> cache;

    /** The counts of slots. Calls in progress bound their number, so they are never evicted, expired or cleared. */
    private final Map<UsageKey, Cell> inProgress = new ConcurrentHashMap<>();

    public MemoryStore(Clock clock, MemoryBudget budget) {
        this.clock = clock;
        this.cache = new UsageCache<>(budget, Micros.now(clock), evictions);
    }

    @Override
    public CompletableFuture<Verdict> submit(StoreRequest request) {
        long stripes = 0;
        for (int i = 0; i < request.charges().size(); i++) {
            stripes |= 1L << stripe(request.charges().get(i));
        }
        return CompletableFuture.completedFuture(lockAndApply(stripes, request));
    }

    @Override
    public @Nullable Balance acquireAtOnce(Quota quota, UsageKey usageKey, long cost) {
        Charge charge = new Charge(quota, usageKey, cost, 0);
        Usage charged;
        synchronized (locks[stripe(charge)]) {
            long now = Micros.now(clock);
            Cell cell = find(charge, now);
            charged = RequestEvaluator.takeIfItFits(charge, cell.usage, now);
            if (charged == null) {
                return applyOne(StoreRequest.acquire(List.of(charge)), cell, now)
                        .first();
            }
            keep(charge, cell, charged, false, now);
        }
        return RequestEvaluator.balance(charge, charged, 0, 0);
    }

    private static int stripe(Charge charge) {
        return Math.floorMod(charge.usageKey().hashCode(), STRIPES);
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
        return cache.size() + inProgress.size();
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
            return applyOne(request, find(charges.get(0), now), now);
        }
        Cell[] cells = new Cell[charges.size()];
        @Nullable Usage[] usages = new Usage[cells.length];
        for (int i = 0; i < cells.length; i++) {
            cells[i] = find(charges.get(i), now);
            usages[i] = cells[i].usage;
        }
        Verdict verdict = RequestEvaluator.apply(request, usages, now);
        for (int i = 0; i < cells.length; i++) {
            keep(charges.get(i), cells[i], usages[i], !verdict.balances().get(i).fits(), now);
        }
        return verdict;
    }

    /** Most requests have one charge, and allocating arrays would cost as much as the lookup. */
    private Verdict applyOne(StoreRequest request, Cell cell, long now) {
        @Nullable Usage[] usage = {cell.usage};
        Verdict verdict = RequestEvaluator.apply(request, usage, now);
        keep(request.charges().get(0), cell, usage[0], !verdict.allowed(), now);
        return verdict;
    }

    private Cell find(Charge charge, long now) {
        if (charge.quota().isHeldUntilReleased()) {
            Cell count = inProgress.computeIfAbsent(charge.usageKey(), key -> new Cell());
            count.usage = requireNonNullElse(count.usage, FixedWindowUsage.ENDLESS);
            return count;
        }
        Cell cell = cache.find(charge.usageKey(), charge.quota(), now);
        if (cell == null) {
            return new Cell();
        }
        Usage usage = cell.usage;
        if (usage != null && usage.at() > now + Micros.SECOND) {
            // The clock was set back. Without a rewind, no permit would be freed until it caught up.
            cell.usage = usage.rewind(charge.quota(), usage.at() - now);
        }
        return cell;
    }

    private void keep(Charge charge, Cell cell, @Nullable Usage usage, boolean wasRefused, long now) {
        cell.usage = usage;
        if (!charge.quota().isHeldUntilReleased()) {
            cache.keep(charge.usageKey(), cell, charge.quota(), wasRefused, now);
        } else if (usage == null || usage.used() == 0) {
            inProgress.remove(charge.usageKey());
        }
    }
}
