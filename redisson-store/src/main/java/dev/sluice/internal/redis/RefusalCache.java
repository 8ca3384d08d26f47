package dev.sluice.internal.redis;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.sluice.internal.redis.lease.KnownRefusals;
import dev.sluice.internal.redis.lease.LeasedLimits;
import dev.sluice.internal.redis.lease.Ledger;
import dev.sluice.internal.store.Charge;
import dev.sluice.internal.store.Micros;
import dev.sluice.internal.store.StoreRequest;
import dev.sluice.internal.store.UsageKey;
import dev.sluice.internal.store.Verdict;
import dev.sluice.internal.store.algorithm.RequestEvaluator;
import dev.sluice.internal.store.algorithm.Usage;
import dev.sluice.internal.store.memory.MemoryBudget;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Refuses calls without asking Redis while the usage that Redis last reported leaves no room. It caches usage, not
 * verdicts, so it is right for any cost and settings. Other instances can only have added to that usage, except by a
 * refund or reset, which goes unnoticed for a second at most. Usage that may include leases refuses nothing.
 *
 * <p>A key is unknown, cached (by a reply), or bypassed (while this instance changes it). There is no lock: the maps
 * are concurrent, and each update increments its key's {@code changes}, which invalidates the key's {@link Repeat}s.
 */
final class RefusalCache implements KnownRefusals {

    private static final int ENTRY_BYTES = 256;
    private static final int REPEATS = 4096;

    private record Seen(@Nullable Usage usage, long slowestPace, long redisTime, long localTime, boolean mayBeLeased) {

        /** Redis must see a bucket's new rate: a faster one applies at once, and a slower one extends the expiry. */
        boolean isNewRate(Charge charge) {
            long pace = usage == null ? 0 : usage.pace();
            return RequestEvaluator.speedsUpBucket(charge, usage)
                    || (pace > 0 && charge.quota().pace() > Math.max(pace, slowestPace));
        }
    }

    /** A refusal that is reused for identical requests in the same millisecond, to make a flood cheap. */
    private record Repeat(StoreRequest request, long millis, long changes, CompletableFuture<Verdict> refusal) {}

    /** Unsynchronized, since its entries are immutable and losing one costs only time. */
    private final @Nullable Repeat[] repeats = new Repeat[REPEATS];

    private final AtomicLongArray changes = new AtomicLongArray(REPEATS);
    private final MonotonicClock clock;
    private final LeasedLimits leases;
    private final Cache<UsageKey, Seen> seen;

    /** The number of refunds, adjustments and resets in flight for each key. */
    private final Map<UsageKey, Integer> changing = new ConcurrentHashMap<>();

    RefusalCache(MonotonicClock clock, MemoryBudget budget, LeasedLimits leases) {
        this.leases = leases;
        this.clock = clock;
        this.seen = Caffeine.newBuilder()
                .executor(Runnable::run)
                .maximumWeight(budget.bytes())
                .weigher((UsageKey usageKey, Seen entry) ->
                        budget.weigh(ENTRY_BYTES + (entry.usage == null ? 0 : entry.usage.bytes())))
                .build();
    }

    /** Returns a refusal if all the request's keys were cached within a second and it does not fit, else null. */
    @Override
    public @Nullable CompletableFuture<Verdict> find(StoreRequest request) {
        Repeat repeat = repeats[request.hashCode() & (REPEATS - 1)];
        if (repeat != null
                && repeat.changes == changesOf(request)
                && repeat.request.equals(request)
                && repeat.millis == clock.millis()) {
            return repeat.refusal;
        }
        return decide(request);
    }

    private long changesOf(StoreRequest request) {
        long sum = 0;
        for (int i = 0; i < request.charges().size(); i++) {
            sum += changes.get(request.charges().get(i).usageKey().hashCode() & (REPEATS - 1));
        }
        return sum;
    }

    private void changed(UsageKey usageKey) {
        changes.incrementAndGet(usageKey.hashCode() & (REPEATS - 1));
    }

    private @Nullable CompletableFuture<Verdict> decide(StoreRequest request) {
        long changesBefore = changesOf(request);
        Verdict verdict = refusal(request);
        if (verdict == null) {
            return null;
        }
        CompletableFuture<Verdict> refusal = CompletableFuture.completedFuture(verdict);
        if (verdict.retryAfter() > 2000) {
            repeats[request.hashCode() & (REPEATS - 1)] = new Repeat(request, clock.millis(), changesBefore, refusal);
        }
        return refusal;
    }

    private @Nullable Verdict refusal(StoreRequest request) {
        List<Charge> charges = request.charges();
        @Nullable Usage[] usages = null;
        long localTime = 0;
        long redisTime = 0;
        boolean[] mayBeLeased = null;
        for (int i = 0; i < charges.size(); i++) {
            UsageKey usageKey = charges.get(i).usageKey();
            // Read the entry after checking "changing": a change updates the entry before it leaves that map.
            Seen entry = !seen.asMap().containsKey(usageKey) || changing.containsKey(usageKey)
                    ? null
                    : seen.getIfPresent(usageKey);

            if (entry == null || entry.isNewRate(charges.get(i))) {
                return null;
            }
            if (usages == null) {
                usages = new Usage[charges.size()];
                localTime = clock.now();
            }
            long age = localTime - entry.localTime;
            if (age < 0 || age >= Micros.SECOND) {
                return null;
            }
            if (entry.mayBeLeased) {
                mayBeLeased = mayBeLeased != null ? mayBeLeased : new boolean[charges.size()];
                mayBeLeased[i] = true;
            }
            usages[i] = entry.usage;
            redisTime = Math.max(redisTime, entry.redisTime + age);
        }
        Verdict verdict = RequestEvaluator.apply(request, requireNonNull(usages), redisTime);
        for (int i = 0; mayBeLeased != null && i < charges.size(); i++) {
            if (mayBeLeased[i] && !verdict.balances().get(i).fits()) {
                return null;
            }
        }
        return verdict.allowed() ? null : verdict;
    }

    /** @param sentAt the local time before Redis was asked, so that Redis's time is never underestimated */
    void learn(Batch batch, long sentAt) {
        for (Batch.Entry entry : batch.entries()) {
            // A slot can be freed at any moment, by any instance.
            boolean hasSlotsInUse = entry.charge.quota().isHeldUntilReleased() && entry.usedAt(batch.redisTime) > 0;
            if (entry.mayRefuse && !hasSlotsInUse) {
                boolean mayBeLeased = leases.mayHaveLeases(entry.charge)
                        && !batch.showsIdle(Ledger.read(entry.charge).usageKey());
                seen.put(
                        entry.charge.usageKey(),
                        new Seen(entry.usage, entry.slowestPace, batch.redisTime, sentAt, mayBeLeased));
                changed(entry.charge.usageKey());
            } else {
                forget(entry.charge.usageKey());
            }
        }
    }

    @Override
    public boolean isNearLimit(UsageKey usageKey) {
        return seen.asMap().containsKey(usageKey);
    }

    private void forget(UsageKey usageKey) {
        if (seen.asMap().containsKey(usageKey)) {
            seen.invalidate(usageKey);
            changed(usageKey);
        }
    }

    CompletableFuture<Verdict> bypassDuring(UsageKey usageKey, Supplier<CompletableFuture<Verdict>> change) {
        changing.merge(usageKey, 1, Integer::sum);
        seen.invalidate(usageKey);
        changed(usageKey);
        return change.get()
                .whenComplete(
                        (verdict, failure) -> changing.computeIfPresent(usageKey, (key, n) -> n > 1 ? n - 1 : null));
    }

    void clear() {
        seen.invalidateAll();
        IntStream.range(0, REPEATS).forEach(changes::incrementAndGet);
    }
}
