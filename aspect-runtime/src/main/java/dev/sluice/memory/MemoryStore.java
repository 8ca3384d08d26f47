package dev.sluice.memory;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Expiry;
import com.github.benmanes.caffeine.cache.RemovalCause;
import dev.sluice.algorithm.Judge;
import dev.sluice.algorithm.Usage;
import dev.sluice.store.Account;
import dev.sluice.store.Claim;
import dev.sluice.store.Micros;
import dev.sluice.store.Request;
import dev.sluice.store.Store;
import dev.sluice.store.Verdict;
import java.time.Clock;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps usage in this instance, for a bounded number of accounts.
 *
 * <p>An eviction resets a quota, so accounts that were refused are also held in a second cache, where a flood of new keys
 * cannot push them out. An account is only touched under its stripe's lock, and is put again whenever it has to live
 * longer, so an expiry can never lose a charge.
 */
public final class MemoryStore implements Store {

    private static final int STRIPES = Long.SIZE;

    private final Clock clock;
    private final Object[] locks = Stream.generate(Object::new).limit(STRIPES).toArray();
    private final LongAdder evictions = new LongAdder();
    private final Cache<Account, Slot> all;
    private final Cache<Account, Slot> refused;

    /** The caches' clock: the time of a recent request, which spares them reading the real one. */
    private volatile long recently;

    public MemoryStore(Clock clock, long maxKeys) {
        this.clock = clock;
        this.recently = Micros.now(clock);
        long reserved = (maxKeys + 9) / 10;
        this.all = cache(maxKeys - reserved);
        this.refused = cache(reserved);
    }

    @Override
    public CompletableFuture<Verdict> submit(Request request) {
        long stripes = 0;
        for (int i = 0; i < request.claims().size(); i++) {
            stripes |= 1L << Math.floorMod(request.claims().get(i).account().hashCode(), STRIPES);
        }
        return CompletableFuture.completedFuture(lockAndApply(stripes, request));
    }

    @Override
    public void clear() {
        all.invalidateAll();
        refused.invalidateAll();
    }

    /** How many accounts lost their usage for want of room. */
    public long evictions() {
        return evictions.sum();
    }

    /** How many accounts it holds; one that was refused may count twice. */
    public long size() {
        all.cleanUp();
        refused.cleanUp();
        return all.estimatedSize() + refused.estimatedSize();
    }

    /** Locks in ascending order, so that requests for several accounts cannot deadlock. */
    private Verdict lockAndApply(long stripes, Request request) {
        synchronized (locks[Long.numberOfTrailingZeros(stripes)]) {
            long rest = stripes & (stripes - 1);
            return rest == 0 ? apply(request) : lockAndApply(rest, request);
        }
    }

    private Verdict apply(Request request) {
        long now = Micros.now(clock);
        if (Math.abs(now - recently) > Micros.SECOND / 10) {
            recently = now;
        }
        List<Claim> claims = request.claims();
        if (claims.size() == 1) {
            // Most requests have one claim, and an array would cost as much as finding it.
            Slot slot = find(claims.get(0).account());
            @Nullable Usage[] usage = {slot.usage};
            Verdict verdict = Judge.apply(request, usage, now);
            keep(claims.get(0), slot, usage[0], !verdict.allowed(), now);
            return verdict;
        }
        Slot[] slots = new Slot[claims.size()];
        @Nullable Usage[] usages = new Usage[slots.length];
        for (int i = 0; i < slots.length; i++) {
            slots[i] = find(claims.get(i).account());
            usages[i] = slots[i].usage;
        }
        Verdict verdict = Judge.apply(request, usages, now);
        for (int i = 0; i < slots.length; i++) {
            keep(claims.get(i), slots[i], usages[i], !verdict.standings().get(i).fits(), now);
        }
        return verdict;
    }

    private Slot find(Account account) {
        Slot slot = all.policy().getIfPresentQuietly(account);
        if (slot != null && slot.noticed != (int) recently) {
            // Telling the cache of a use costs as much as the decision, so a busy account tells it ten times a second.
            slot.noticed = (int) recently;
            var unused = all.getIfPresent(account);
        }
        slot = slot != null ? slot : refused.getIfPresent(account);
        return slot != null ? slot : new Slot();
    }

    private void keep(Claim claim, Slot slot, @Nullable Usage usage, boolean wasRefused, long now) {
        slot.usage = usage;
        if (usage == null) {
            return;
        }
        long timeToLive = Judge.timeToLive(claim.quota(), usage, now);
        Account account = claim.account();
        if (now + timeToLive > slot.expiry) {
            // With some to spare, so that a busy account is rarely put again.
            slot.expiry = now + timeToLive + timeToLive / 8 + Micros.SECOND;
            all.put(account, slot);
            if (slot.wasRefused) {
                refused.asMap().replace(account, slot);
            }
        }
        if (wasRefused && refused.getIfPresent(account) == null) {
            slot.wasRefused = true;
            refused.put(account, slot);
        }
    }

    private Cache<Account, Slot> cache(long size) {
        return Caffeine.newBuilder()
                .maximumSize(size)
                .executor(Runnable::run)
                .ticker(() -> recently * 1000)
                .expireAfter(new SlotExpiry())
                .evictionListener((account, slot, cause) -> {
                    if (cause == RemovalCause.SIZE && isHeldOnce(requireNonNull(account))) {
                        evictions.increment();
                    }
                })
                .build();
    }

    private boolean isHeldOnce(Account account) {
        return !all.asMap().containsKey(account) || !refused.asMap().containsKey(account);
    }

    private static final class Slot {
        @Nullable
        Usage usage;

        long expiry;
        int noticed;
        boolean wasRefused;
    }

    private final class SlotExpiry implements Expiry<Account, Slot> {

        @Override
        public long expireAfterCreate(Account account, Slot slot, long nanos) {
            return TimeUnit.MICROSECONDS.toNanos(Math.max(0, slot.expiry - recently));
        }

        @Override
        public long expireAfterUpdate(Account account, Slot slot, long nanos, long left) {
            return expireAfterCreate(account, slot, nanos);
        }

        @Override
        public long expireAfterRead(Account account, Slot slot, long nanos, long left) {
            return left;
        }
    }
}
