package dev.sluice.internal.redis.lease;

import dev.sluice.internal.store.Balance;
import dev.sluice.internal.store.Charge;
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
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Stands before Redis. It pays each charge from a {@link LeasedKey} if it can, sends the other charges on, and learns
 * from their answers which keys to lease.
 */
public final class PermitLeases {

    private static final int MOST_KEYS = 4096;

    private final Function<StoreRequest, CompletableFuture<Verdict>> redis;
    private final Function<StoreRequest, @Nullable CompletableFuture<Verdict>> knownRefusal;
    private final Predicate<UsageKey> isNearLimit;
    private final Clock clock;
    private final Scheduler scheduler;
    private final LeaseWaits waits;
    private final HotKeyDetector detector = new HotKeyDetector();
    private final Map<UsageKey, LeasedKey> leased = new ConcurrentHashMap<>();
    private volatile boolean closed;

    /**
     * @param knownRefusal refuses an acquisition without asking Redis, or returns null
     * @param isNearLimit whether a refusal is likely, so that the key's ledger is best read at once
     */
    public PermitLeases(
            Function<StoreRequest, CompletableFuture<Verdict>> redis,
            Function<StoreRequest, @Nullable CompletableFuture<Verdict>> knownRefusal,
            Predicate<UsageKey> isNearLimit,
            Clock clock,
            Scheduler scheduler) {
        this.redis = redis;
        this.knownRefusal = knownRefusal;
        this.isNearLimit = isNearLimit;
        this.clock = clock;
        this.scheduler = scheduler;
        this.waits = new LeaseWaits(redis, scheduler);
    }

    public CompletableFuture<Verdict> submit(StoreRequest request) {
        Charge first = request.charges().get(0);
        return switch (request.kind()) {
            case ACQUIRE -> request.charges().size() == 1 ? acquireOne(request, first) : acquireAll(request);
            case PEEK -> decide(request);
            case ADJUST -> adjust(request, first);
            case RESET -> reset(request, first);
            default -> request.receipt() instanceof LeasedKey.Lease lease ? lease.refund(first) : redis.apply(request);
        };
    }

    /** Pays the charge from a lease, or returns null. */
    public @Nullable Balance spend(Charge charge) {
        LeasedKey key = leased.get(charge.usageKey());
        return key == null ? null : key.spend(charge);
    }

    private static CompletableFuture<Verdict> allowed(List<Balance> balances) {
        return CompletableFuture.completedFuture(new Verdict(true, balances));
    }

    private CompletableFuture<Verdict> acquireOne(StoreRequest request, Charge charge) {
        Balance paid = spend(charge);
        return paid != null ? allowed(List.of(paid)) : decide(request);
    }

    /** Pays what it can from leases first, and puts that back if Redis refuses the rest. */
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
            return decide(request);
        }
        return (rest.isEmpty() ? allowed(List.of()) : decide(request.with(rest))).handle((verdict, failure) -> {
            if (failure != null || !verdict.allowed()) {
                putBack(charges, paid);
            }
            if (failure != null) {
                throw failure instanceof CompletionException wrapped ? wrapped : new CompletionException(failure);
            }
            return merge(paid, verdict);
        });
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

    private static Verdict merge(@Nullable Balance[] paid, Verdict rest) {
        Iterator<Balance> others = rest.balances().iterator();
        List<Balance> all = new ArrayList<>(paid.length);
        for (Balance balance : paid) {
            all.add(balance != null ? balance : others.next());
        }
        return new Verdict(rest.allowed(), all);
    }

    private CompletableFuture<Verdict> decide(StoreRequest request) {
        CompletableFuture<Verdict> refusal =
                request.kind() == StoreRequest.Kind.ACQUIRE ? knownRefusal.apply(request) : null;
        if (refusal != null) {
            return refusal;
        }
        boolean leasable = false;
        for (int i = 0; i < request.charges().size(); i++) {
            Charge charge = request.charges().get(i);
            if (LeaseTerms.isLeasable(charge.quota())) {
                if (isNearLimit.test(charge.usageKey())) {
                    return decideWithLedgers(request);
                }
                leasable = true;
            }
        }
        CompletableFuture<Verdict> answer = redis.apply(request);
        return !leasable
                ? answer
                : answer.thenCompose(verdict -> LeaseWaits.mayBeDueToLeases(request, verdict)
                        ? decideWithLedgers(request)
                        : CompletableFuture.completedFuture(learn(request, verdict)));
    }

    private CompletableFuture<Verdict> decideWithLedgers(StoreRequest request) {
        return waits.decide(request).thenApply(verdict -> learn(request, verdict));
    }

    /** Counts an answered call towards a lease, and takes this instance's unused permits out of its figures. */
    private Verdict learn(StoreRequest request, Verdict verdict) {
        List<Balance> corrected = null;
        for (int i = 0; i < request.charges().size(); i++) {
            Charge charge = request.charges().get(i);
            Balance balance = verdict.balances().get(i);
            LeasedKey key = leased.get(charge.usageKey());
            if (key != null && balance.fits() && LeaseTerms.isLeasable(charge.quota())) {
                corrected = corrected != null ? corrected : new ArrayList<>(verdict.balances());
                corrected.set(i, key.correct(balance, charge.quota()));
            } else if (key == null && verdict.allowed() && request.kind() == StoreRequest.Kind.ACQUIRE) {
                leaseIfHot(charge, balance);
            }
        }
        return corrected == null ? verdict : new Verdict(verdict.allowed(), corrected);
    }

    private void leaseIfHot(Charge charge, Balance balance) {
        if (!LeaseTerms.isLeasable(charge.quota())
                || !LeaseTerms.isWorthLeasing(charge)
                || 2 * balance.remaining() < balance.used()) {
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
            Balance paid = key.spend(charge);
            if (paid != null) {
                return allowed(List.of(paid));
            }
            key.stop();
        }
        return redis.apply(request).thenApply(verdict -> learn(request, verdict));
    }

    private CompletableFuture<Verdict> reset(StoreRequest request, Charge charge) {
        LeasedKey key = leased.remove(charge.usageKey());
        if (key != null) {
            key.stop();
        }
        return LeaseTerms.isLeasable(charge.quota())
                ? redis.apply(request.with(List.of(charge, Ledger.leases(charge, 0))))
                        .thenApply(verdict -> new Verdict(true, List.of(verdict.first())))
                : redis.apply(request);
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
