package dev.sluice.redis;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.sluice.algorithm.Judge;
import dev.sluice.algorithm.SlidingLog;
import dev.sluice.algorithm.Usage;
import dev.sluice.store.Account;
import dev.sluice.store.Claim;
import dev.sluice.store.Micros;
import dev.sluice.store.Request;
import dev.sluice.store.Verdict;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Refuses without asking Redis, while what Redis last said leaves no room.
 *
 * <p>It keeps usage, not verdicts, and judges each call afresh, so it is right for any cost and settings. Other
 * instances can only have added to that usage, except by a refund or reset, which goes unseen for a second at most.
 */
final class RefusalMemory {

    private static final long MAX_WEIGHT = 100_000;
    private static final int REPEATS = 256;

    private record Seen(@Nullable Usage usage, long redisTime, long localTime) {

        /** A sliding log takes more room the more it holds, up to about a hundred entries. */
        int weight() {
            return usage instanceof SlidingLog log ? 1 + (int) Math.min(log.used(), 100) / 16 : 1;
        }
    }

    /** A refusal that will outlast its millisecond, within which a flood gets it again without being judged again. */
    private record Repeat(Request request, long millis, long changes, CompletableFuture<Verdict> refusal) {}

    /** Unsynchronized, since its entries are immutable and losing one costs only time. */
    private final @Nullable Repeat[] repeats = new Repeat[REPEATS];

    private final AtomicLong changes = new AtomicLong();
    private final Clock clock;
    private final Cache<Account, Seen> seen = Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumWeight(MAX_WEIGHT)
            .weigher((Account account, Seen entry) -> entry.weight())
            .build();

    /** Accounts with a change on its way to Redis, and how many. */
    private final Map<Account, Integer> changing = new ConcurrentHashMap<>();

    RefusalMemory(Clock clock) {
        this.clock = clock;
    }

    /** The refusal of an acquisition, if every one of its accounts was seen within a second and they leave no room. */
    @Nullable
    CompletableFuture<Verdict> recall(Request request) {
        Repeat repeat = repeats[request.hashCode() & (REPEATS - 1)];
        if (repeat != null
                && repeat.changes == changes.get()
                && repeat.request.equals(request)
                && repeat.millis == clock.millis()) {
            return repeat.refusal;
        }
        return judge(request);
    }

    private @Nullable CompletableFuture<Verdict> judge(Request request) {
        long changesBefore = changes.get();
        Verdict verdict = recall(request, true);
        if (verdict == null) {
            return null;
        }
        CompletableFuture<Verdict> refusal = CompletableFuture.completedFuture(verdict);
        if (verdict.retryAfter() > 2000) {
            repeats[request.hashCode() & (REPEATS - 1)] = new Repeat(request, clock.millis(), changesBefore, refusal);
        }
        return refusal;
    }

    /** The refusal of an acquisition on whatever was last seen, however old or partial. */
    @Nullable
    Verdict recallLastKnown(Request request) {
        return recall(request, false);
    }

    private @Nullable Verdict recall(Request request, boolean strict) {
        List<Claim> claims = request.claims();
        @Nullable Usage[] usages = null;
        long localTime = 0;
        long redisTime = 0;
        for (int i = 0; i < claims.size(); i++) {
            Account account = claims.get(i).account();
            // In this order, since a change updates what was seen before it ends.
            Seen entry = !seen.asMap().containsKey(account) || changing.containsKey(account)
                    ? null
                    : seen.getIfPresent(account);
            if (entry != null) {
                if (usages == null) {
                    usages = new Usage[claims.size()];
                    localTime = Micros.now(clock);
                }
                long age = localTime - entry.localTime;
                if (age >= 0 && (age < Micros.SECOND || !strict)) {
                    usages[i] = entry.usage;
                    redisTime = Math.max(redisTime, entry.redisTime + age);
                    continue;
                }
            }
            if (strict) {
                return null;
            }
        }
        Verdict verdict = usages == null ? null : Judge.apply(request, usages, redisTime);
        return verdict == null || verdict.allowed() ? null : verdict;
    }

    /** @param sentAt the local time before Redis was asked, so that Redis's time is never underestimated */
    void remember(Account account, @Nullable Usage usage, long redisTime, long sentAt) {
        seen.put(account, new Seen(usage, redisTime, sentAt));
    }

    void forget(Account account) {
        if (seen.asMap().containsKey(account)) {
            seen.invalidate(account);
        }
    }

    /** Recalls nothing of an account until a change to it has been made. */
    CompletableFuture<Verdict> during(Account account, Supplier<CompletableFuture<Verdict>> change) {
        changing.merge(account, 1, Integer::sum);
        changes.incrementAndGet();
        return change.get()
                .whenComplete(
                        (verdict, failure) -> changing.computeIfPresent(account, (key, n) -> n > 1 ? n - 1 : null));
    }

    void clear() {
        seen.invalidateAll();
        changes.incrementAndGet();
    }
}
