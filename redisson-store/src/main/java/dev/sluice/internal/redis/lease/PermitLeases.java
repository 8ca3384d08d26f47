package dev.sluice.internal.redis.lease;

import dev.sluice.internal.store.Balance;
import dev.sluice.internal.store.Charge;
import dev.sluice.internal.store.Quota;
import dev.sluice.internal.store.Scheduler;
import dev.sluice.internal.store.StoreRequest;
import dev.sluice.internal.store.UsageKey;
import dev.sluice.internal.store.Verdict;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Stands before Redis. It pays each charge from a {@link LeasedKey} if it can, sends the other charges on, and learns
 * from their answers which keys to lease.
 */
public final class PermitLeases {

    private static final int MOST_KEYS = 4096;

    private final Function<StoreRequest, CompletableFuture<Verdict>> redis;
    private final KnownRefusals refusals;
    private final LeasedLimits limits;
    private final Clock clock;
    private final Scheduler scheduler;
    private final LeaseWaits waits;
    private final HotKeyDetector detector = new HotKeyDetector();
    private final Map<UsageKey, LeasedKey> leased = new ConcurrentHashMap<>();
    private volatile boolean closed;

    public PermitLeases(
            Function<StoreRequest, CompletableFuture<Verdict>> redis,
            KnownRefusals refusals,
            LeasedLimits limits,
            Clock clock,
            Scheduler scheduler) {
        this.redis = redis;
        this.refusals = refusals;
        this.limits = limits;
        this.clock = clock;
        this.scheduler = scheduler;
        this.waits = new LeaseWaits(redis, refusals, limits, scheduler);
    }

    public CompletableFuture<Verdict> submit(StoreRequest request) {
        Charge first = request.charges().get(0);
        return switch (request.kind()) {
            case ACQUIRE -> request.charges().size() == 1 ? acquireOne(request, first) : acquireAll(request);
            case PEEK -> learning(request, waits.decide(request));
            case ADJUST -> adjust(request, first);
            case RESET -> waits.free(request);
            default -> request.receipt() instanceof LeasedKey.Lease lease ? lease.refund(first) : redis.apply(request);
        };
    }

    /** Pays the cost from a lease, or returns null. */
    public @Nullable Balance spend(Quota quota, UsageKey usageKey, long cost) {
        LeasedKey key = leased.get(usageKey);
        return key == null ? null : key.spend(quota, cost);
    }

    private @Nullable Balance spend(Charge charge) {
        return spend(charge.quota(), charge.usageKey(), charge.cost());
    }

    private static CompletableFuture<Verdict> allowed(List<Balance> balances) {
        return CompletableFuture.completedFuture(new Verdict(true, balances));
    }

    private CompletableFuture<Verdict> acquireOne(StoreRequest request, Charge charge) {
        Balance paid = request.mayLease() ? spend(charge) : null;
        return paid != null ? allowed(List.of(paid)) : acquireInRedis(request);
    }

    private CompletableFuture<Verdict> acquireInRedis(StoreRequest request) {
        CompletableFuture<Verdict> refusal = refusals.find(request);
        return refusal != null ? refusal : learning(request, waits.decide(request));
    }

    /**
     * Pays what it can from leases first, and puts that back if Redis refuses the rest. It holds no leased permit while
     * it waits for another key's leases, since the permit would then be spent after its lease's end.
     */
    private CompletableFuture<Verdict> acquireAll(StoreRequest request) {
        List<Charge> charges = request.charges();
        @Nullable Balance[] paid = new Balance[charges.size()];
        List<Charge> rest = new ArrayList<>(paid.length);
        for (int i = 0; i < paid.length; i++) {
            paid[i] = spend(charges.get(i));
            if (paid[i] == null) {
                rest.add(charges.get(i));
            }
        }
        if (rest.size() == paid.length) {
            return acquireInRedis(request);
        }
        if (rest.isEmpty()) {
            return allowed(merge(paid, List.of()));
        }
        StoreRequest others = request.with(rest);
        CompletableFuture<Verdict> refusal = refusals.find(others);
        return (refusal != null ? refusal : redis.apply(others))
                .whenComplete((verdict, failure) -> {
                    if (failure != null || !verdict.allowed()) {
                        putBack(charges, paid);
                    }
                })
                .thenCompose(verdict -> refusal == null && waits.mayBeDueToLeases(others, verdict)
                        ? learning(request, waits.decideWithLedgers(request))
                        : CompletableFuture.completedFuture(new Verdict(
                                verdict.allowed(),
                                merge(paid, learn(others, verdict).balances()))));
    }

    private static void putBack(List<Charge> charges, @Nullable Balance[] paid) {
        for (int i = 0; i < paid.length; i++) {
            Balance balance = paid[i];
            if (balance != null) {
                long cost = charges.get(i).cost();
                var unused = ((LeasedKey.Lease) balance.receipt()).refund(charges.get(i));
                paid[i] = balance.withRemaining(balance.remaining() + Math.min(cost, balance.used()))
                        .withUsed(Math.max(0, balance.used() - cost));
            }
        }
    }

    private static List<Balance> merge(@Nullable Balance[] paid, List<Balance> rest) {
        Iterator<Balance> others = rest.iterator();
        List<Balance> all = new ArrayList<>(paid.length);
        for (Balance balance : paid) {
            all.add(balance != null ? balance : others.next());
        }
        return all;
    }

    private CompletableFuture<Verdict> learning(StoreRequest request, CompletableFuture<Verdict> answer) {
        return answer.thenApply(verdict -> learn(request, verdict));
    }

    /** Counts an answered call towards a lease, and takes this instance's unused permits out of its figures. */
    private Verdict learn(StoreRequest request, Verdict verdict) {
        List<Balance> corrected = null;
        for (int i = 0; i < request.charges().size(); i++) {
            Charge charge = request.charges().get(i);
            Balance balance = verdict.balances().get(i);
            LeasedKey key = leased.get(charge.usageKey());
            if (key != null && balance.fits() && charge.quota().isPlain()) {
                corrected = corrected != null ? corrected : new ArrayList<>(verdict.balances());
                corrected.set(i, key.correct(balance, charge.quota()));
            } else if (key == null
                    && verdict.allowed()
                    && request.kind() == StoreRequest.Kind.ACQUIRE
                    && request.mayLease()) {
                leaseIfHot(charge, balance);
            }
        }
        return corrected == null ? verdict : new Verdict(verdict.allowed(), corrected);
    }

    private void leaseIfHot(Charge charge, Balance balance) {
        if (!LeaseTerms.isLeasable(charge.quota())
                || !LeaseTerms.isWorthLeasing(charge.quota(), charge.cost())
                || 2 * balance.remaining() < balance.used()
                || !limits.mayHaveLeases(charge)) {
            return;
        }
        long calls = detector.count(charge, clock.millis());
        if (calls == 0 || charge.cost() == 0 || closed || leased.size() >= MOST_KEYS) {
            return;
        }
        LeasedKey key = new LeasedKey(charge, balance, redis, clock, scheduler);
        if (leased.putIfAbsent(charge.usageKey(), key) == null) {
            var unused = key.ended.thenRun(() -> leased.remove(charge.usageKey(), key));
            key.ask(calls * charge.cost());
        }
    }

    /** A charge too large for a lease may use up the limit, so this instance's next call must ask Redis. */
    private CompletableFuture<Verdict> adjust(StoreRequest request, Charge charge) {
        LeasedKey key = leased.get(charge.usageKey());
        if (key != null && charge.cost() > 0) {
            Balance paid = key.spend(charge.quota(), charge.cost());
            if (paid != null) {
                return allowed(List.of(paid));
            }
            key.stop();
        }
        return learning(request, charge.cost() < 0 ? waits.free(request) : redis.apply(request));
    }

    /** Forgets the leases, since their keys are about to be deleted. */
    public void clear() {
        leased.values().forEach(LeasedKey::stop);
        leased.clear();
    }

    /** Takes no more leases, and waits briefly until those that are out have gone back. */
    public void close() {
        closed = true;
        leased.values().forEach(LeasedKey::stop);
        CompletableFuture.allOf(leased.values().stream().map(key -> key.ended).toArray(CompletableFuture<?>[]::new))
                .completeOnTimeout(null, Ledger.LIFE, TimeUnit.MICROSECONDS)
                .join();
    }
}
