package dev.sluice.internal.redis;

import static java.util.Objects.requireNonNull;

import dev.sluice.CapacityExceededException;
import dev.sluice.internal.redis.OutageChanges.Change;
import dev.sluice.internal.store.Balance;
import dev.sluice.internal.store.Charge;
import dev.sluice.internal.store.Micros;
import dev.sluice.internal.store.Quota;
import dev.sluice.internal.store.Quota.OnStoreFailure;
import dev.sluice.internal.store.Receipt;
import dev.sluice.internal.store.StoreRequest;
import dev.sluice.internal.store.UsageKey;
import dev.sluice.internal.store.Verdict;
import dev.sluice.internal.store.algorithm.RequestEvaluator;
import dev.sluice.internal.store.algorithm.Usage;
import dev.sluice.internal.store.memory.EvictionCounter;
import dev.sluice.internal.store.memory.MemoryBudget;
import dev.sluice.internal.store.memory.UsageCache;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntSupplier;
import org.springframework.util.CompositeIterator;

/**
 * Decides in Redis's place while Redis is away, and keeps what Redis must be told afterwards: the charges and blocks
 * in each account's {@link OutageShare}, and the {@link OutageChanges}.
 */
final class OutageStore {
    /** The wait after a refusal that only this instance's share causes. By then Redis may be back. */
    private static final long RETRY_SHARE = 5 * Micros.SECOND;

    private static final Receipt UNCHARGED = new LocalReceipt(0, 0);

    /** For a charge that was made here, of which so many permits can be refunded. */
    private record LocalReceipt(long at, long permits) implements Receipt {}

    final EvictionCounter evictions = new EvictionCounter();
    private final MonotonicClock clock;
    private final LastKnownUsage known;
    private final IntSupplier instances;
    private final UsageCache<UsageKey, OutageShare> shares;

    /** To be sent before the account's share. */
    private final OutageChanges missed;

    private volatile boolean empty = true;

    OutageStore(MonotonicClock clock, LastKnownUsage known, IntSupplier instances, MemoryBudget budget) {
        this.clock = clock;
        this.known = known;
        this.instances = instances;
        this.shares = new UsageCache<>(budget.tenths(8), clock.nowInBackground(), evictions);
        this.missed = new OutageChanges(budget.tenths(2));
    }

    /** @param unsent false if Redis may have carried the request out, and so must not be told of it again */
    synchronized CompletableFuture<Verdict> submit(StoreRequest request, boolean unsent) {
        long now = clock.redisNow();
        try {
            return CompletableFuture.completedFuture(
                    request.kind().isJudged()
                            ? judge(request, unsent, now)
                            : new Verdict(true, List.of(change(request, unsent, now))));
        } catch (CapacityExceededException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    /** For a request of {@link #takeUnsent} that has failed. A share that was kept must not be charged with it again. */
    synchronized CompletableFuture<Verdict> takeBack(StoreRequest request, boolean unsent) {
        Charge claim = request.claims().get(0);
        long now = clock.redisNow();
        StoreRequest reset = missed.pendingReset(claim.account());
        // A caller's own reset has no age. If one is waiting, it was made after this request left.
        boolean wasReset = reset != null && reset.age() == 0;
        OutageShare share = shares.find(claim.account(), claim.quota(), now);
        if (!wasReset && (share == null || !share.hasWrittenBack)) {
            return submit(request, unsent);
        }
        if (unsent && !wasReset) {
            putBack(new Change(request, now, true));
        }
        return CompletableFuture.completedFuture(new Verdict(true, List.of()));
    }

    private Verdict judge(StoreRequest request, boolean unsent, long now) {
        List<OutageShare> own =
                request.claims().stream().map(claim -> share(claim, now)).toList();
        List<Balance> before = own.stream().map(share -> standing(share, now)).toList();
        boolean allowed = before.stream().allMatch(Balance::fits);
        if (request.kind() == StoreRequest.Kind.PEEK) {
            return new Verdict(allowed, before);
        }
        if (!allowed) {
            for (int i = 0; i < own.size(); i++) {
                OutageShare share = own.get(i);
                if (!before.get(i).fits() && (share.takeOver(now) || share.unsent(now) > 0)) {
                    keep(share, true, now);
                }
            }

            return new Verdict(false, before);
        }
        for (Charge claim : request.claims()) {
            if (policy(claim) == OnStoreFailure.DENY) {
                throw new CapacityExceededException(claim.quota().name(), "The rate limit cannot be checked.");
            }
        }
        List<Balance> after = new ArrayList<>();
        for (int i = 0; i < own.size(); i++) {
            after.add(acquire(own.get(i), before.get(i), unsent, now));
        }
        return new Verdict(true, after);
    }

    private Balance standing(OutageShare share, long now) {
        Balance standing = share.standing(now);
        if (standing.fits() || policy(share.claim) == OnStoreFailure.ALLOW) {
            return passed(standing, 0, UNCHARGED);
        }
        if (!share.isDivided()) {
            return standing;
        }
        // Whatever other instances have done, the caller has used what Redis had and what this instance charged.
        Quota quota = share.claim.quota();
        Usage least = start(share.claim, now).advance(quota, now);
        least = share.unsent(now) > 0 ? least.take(quota, share.unsent(now)) : least;
        long certain = RequestEvaluator.apply(StoreRequest.peek(List.of(share.claim)), new Usage[] {least}, now)
                .retryAfter();

        return standing.refusedFor(Math.min(standing.retryAfter(), Math.max(certain, RETRY_SHARE)))
                .withRemaining(standing.remaining());
    }

    private Balance acquire(OutageShare share, Balance before, boolean unsent, long now) {
        Charge claim = share.claim;
        boolean enforced = policy(claim) == OnStoreFailure.LOCAL;
        long turn = enforced && claim.cost() > 0
                ? RequestEvaluator.turn(claim, requireNonNull(share.usage).advance(claim.quota(), now))
                : 0;
        // What "allow" lets through beyond the quota is not held against the caller afterwards.
        long permits = enforced ? claim.cost() : Math.min(claim.cost(), before.remaining());
        charge(share, permits, 0, unsent, now);
        // A charge that Redis may or may not have made cannot be refunded safely.
        return passed(share.standing(now), turn, new LocalReceipt(now, unsent ? permits : 0));
    }

    private static Balance passed(Balance standing, long turn, Receipt receipt) {
        return new Balance(standing.remaining(), standing.reset(), 0, turn, standing.blockedFor(), receipt);
    }

    private Balance change(StoreRequest request, boolean unsent, long now) {
        Charge claim = request.claims().get(0);
        if (request.kind() == StoreRequest.Kind.RESET) {
            missed.remove(claim.account());
            // A charge that Redis carries out late would pass for one that came after the reset.
            miss(new Change(request, now, !share(claim, now).hasDoubtfulCharge), unsent);
            known.announceReset(claim.account(), now - request.age());
            shares.remove(claim.account());
        } else if (request.kind() == StoreRequest.Kind.REFUND) {
            miss(new Change(request, now, true), unsent);
        } else {
            OutageShare share = share(claim, now);
            // What is given back beyond this instance's own charges comes off Redis's.
            long own = Math.max(claim.cost(), -share.unsent(now));
            if (own != claim.cost()) {
                miss(new Change(StoreRequest.adjust(claim.withCost(claim.cost() - own)), now, true), unsent);
            }
            charge(share, own, request.age(), unsent, now);
            charge(share, claim.cost() - own, 0, false, now);
        }
        return passed(share(claim, now).standing(now), 0, UNCHARGED);
    }

    /**
     * Turns the refund of a charge that was made here into an adjustment, which works whether the charge has been written
     * back or not. It is for as much of the charge as would still be held if it were alone. Other requests stay as they are.
     */
    StoreRequest translate(StoreRequest request) {
        if (!(request.receipt() instanceof LocalReceipt receipt)) {
            return request;
        }
        Charge claim = request.claims().get(0);
        Quota quota = claim.quota();
        if (receipt.permits() == 0 || quota.delaysCalls()) {
            return StoreRequest.adjust(claim.withCost(0));
        }
        Usage before = Usage.none(quota, receipt.at());
        long now = clock.redisNow();
        long held = before.take(quota, receipt.permits()).advance(quota, now).used()
                - before.advance(quota, now).used();
        return StoreRequest.adjust(claim.withCost(-Math.max(0, held)));
    }

    private void miss(Change change, boolean unsent) {
        if (unsent) {
            missed.add(change);
            empty = false;
        }
    }

    private void putBack(Change change) {
        missed.putBack(change);
        empty = false;
    }

    private void charge(OutageShare share, long permits, long age, boolean unsent, long now) {
        if (permits != 0) {
            share.charge(permits, age, unsent, now);
            keep(share, false, now);
        }
    }

    private void keep(OutageShare share, boolean wasRefused, long now) {
        shares.keep(share.claim.account(), share, share.claim.quota(), wasRefused, now);
        empty = false;
    }

    private OutageShare share(Charge claim, long now) {
        OutageShare share = shares.find(claim.account(), claim.quota(), now);
        if (share == null) {
            boolean divided =
                    policy(claim) == OnStoreFailure.LOCAL && claim.quota().isDivisible();
            share = new OutageShare(claim, start(claim, now), divided ? instances.getAsInt() : 1);
        }
        share.claim = claim;
        return share;
    }

    /** The usage in Redis, as far as this instance knows. */
    private Usage start(Charge claim, long now) {
        Usage usage = missed.pendingReset(claim.account()) != null ? null : known.of(claim, now);
        return usage != null ? usage : Usage.none(claim.quota(), now);
    }

    private static OnStoreFailure policy(Charge claim) {
        return claim.quota().extras().onStoreFailure();
    }

    /** Whether it has nothing for Redis. It may say false until {@link #accounts} has found that out. */
    boolean isEmpty() {
        return empty;
    }

    /** Whether it has charged any of the request's accounts, and would not answer with a 503. */
    synchronized boolean canContinue(StoreRequest request) {
        long now = clock.redisNow();
        return request.claims().stream().noneMatch(claim -> policy(claim) == OnStoreFailure.DENY)
                && request.claims().stream()
                        .anyMatch(claim -> shares.find(claim.account(), claim.quota(), now) != null);
    }

    /** A claim on each account that it has something of. They may change while they are read, and repeat. */
    synchronized Iterator<Charge> accounts() {
        List<Iterator<Charge>> parts = new ArrayList<>();
        parts.add(missed.oneClaimPerAccount().iterator());
        shares.slots()
                .forEach(slots ->
                        parts.add(slots.stream().map(share -> share.claim).iterator()));
        CompositeIterator<Charge> all = new CompositeIterator<>();
        parts.forEach(all::add);
        empty = !all.hasNext();
        return all;
    }

    /**
     * What Redis must be told of an account, in order. Each request is given out once.
     *
     * @param forget whether Redis decides the account's calls from now on
     */
    synchronized List<StoreRequest> takeUnsent(Charge claim, boolean forget) {
        long now = clock.redisNow();
        List<StoreRequest> requests = new ArrayList<>();
        long lastReset = known.lastReset(claim.account());
        for (Change change : missed.remove(claim.account())) {
            if (!forget
                    && change.request().kind() == StoreRequest.Kind.ADJUST
                    && change.claim().cost() < 0) {
                // It may give back what another instance has yet to write.
                putBack(change);
            } else if (change.at() >= lastReset) {
                requests.add(change.asOf(now));
            }
        }

        OutageShare share = shares.find(claim.account(), claim.quota(), now);
        if (share != null) {
            requests.addAll(share.takeUnsent(now, lastReset));
            if (forget) {
                shares.remove(claim.account());
            }
        }
        return requests;
    }

    synchronized void clear() {
        shares.clear();
        missed.clear();

        empty = true;
    }
}
