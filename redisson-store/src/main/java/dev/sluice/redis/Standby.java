package dev.sluice.redis;

import static java.util.Objects.requireNonNull;

import dev.sluice.CapacityExceededException;
import dev.sluice.algorithm.Judge;
import dev.sluice.algorithm.Usage;
import dev.sluice.memory.Evictions;
import dev.sluice.memory.MemoryBudget;
import dev.sluice.memory.UsageCache;
import dev.sluice.redis.MissedChanges.Change;
import dev.sluice.store.Account;
import dev.sluice.store.Claim;
import dev.sluice.store.Micros;
import dev.sluice.store.Quota;
import dev.sluice.store.Quota.OnStoreFailure;
import dev.sluice.store.Receipt;
import dev.sluice.store.Request;
import dev.sluice.store.Standing;
import dev.sluice.store.Verdict;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntSupplier;
import org.springframework.util.CompositeIterator;

/**
 * Decides in Redis's place while Redis is away, and keeps what Redis must be told afterwards: the charges and blocks
 * in each account's {@link Share}, and the {@link MissedChanges}.
 */
final class Standby {
    /** The wait after a refusal that only this instance's share causes. By then Redis may be back. */
    private static final long RETRY_SHARE = 5 * Micros.SECOND;

    private static final Receipt UNCHARGED = new LocalReceipt(0, 0);

    /** For a charge that was made here, of which so many permits can be refunded. */
    private record LocalReceipt(long at, long permits) implements Receipt {}

    final Evictions evictions = new Evictions();
    private final SteadyClock clock;
    private final LastKnown known;
    private final IntSupplier instances;
    private final UsageCache<Account, Share> shares;

    /** To be sent before the account's share. */
    private final MissedChanges missed;

    private volatile boolean empty = true;

    Standby(SteadyClock clock, LastKnown known, IntSupplier instances, MemoryBudget budget) {
        this.clock = clock;
        this.known = known;
        this.instances = instances;
        this.shares = new UsageCache<>(budget.tenths(8), clock.nowInBackground(), evictions);
        this.missed = new MissedChanges(budget.tenths(2));
    }

    /** @param unsent false if Redis may have carried the request out, and so must not be told of it again */
    synchronized CompletableFuture<Verdict> submit(Request request, boolean unsent) {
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
    synchronized CompletableFuture<Verdict> takeBack(Request request, boolean unsent) {
        Claim claim = request.claims().get(0);
        long now = clock.redisNow();
        Request reset = missed.pendingReset(claim.account());
        // A caller's own reset has no age. If one is waiting, it was made after this request left.
        boolean wasReset = reset != null && reset.age() == 0;
        Share share = shares.find(claim.account(), claim.quota(), now);
        if (!wasReset && (share == null || !share.hasWrittenBack)) {
            return submit(request, unsent);
        }
        if (unsent && !wasReset) {
            putBack(new Change(request, now, true));
        }
        return CompletableFuture.completedFuture(new Verdict(true, List.of()));
    }

    private Verdict judge(Request request, boolean unsent, long now) {
        List<Share> own =
                request.claims().stream().map(claim -> share(claim, now)).toList();
        List<Standing> before = own.stream().map(share -> standing(share, now)).toList();
        boolean allowed = before.stream().allMatch(Standing::fits);
        if (request.kind() == Request.Kind.PEEK) {
            return new Verdict(allowed, before);
        }
        if (!allowed) {
            for (int i = 0; i < own.size(); i++) {
                Share share = own.get(i);
                if (!before.get(i).fits() && (share.takeOver(now) || share.unsent(now) > 0)) {
                    keep(share, true, now);
                }
            }

            return new Verdict(false, before);
        }
        for (Claim claim : request.claims()) {
            if (policy(claim) == OnStoreFailure.DENY) {
                throw new CapacityExceededException(claim.quota().name(), "The rate limit cannot be checked.");
            }
        }
        List<Standing> after = new ArrayList<>();
        for (int i = 0; i < own.size(); i++) {
            after.add(acquire(own.get(i), before.get(i), unsent, now));
        }
        return new Verdict(true, after);
    }

    private Standing standing(Share share, long now) {
        Standing standing = share.standing(now);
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
        long certain = Judge.apply(Request.peek(List.of(share.claim)), new Usage[] {least}, now)
                .retryAfter();

        return standing.refusedFor(Math.min(standing.retryAfter(), Math.max(certain, RETRY_SHARE)))
                .withRemaining(standing.remaining());
    }

    private Standing acquire(Share share, Standing before, boolean unsent, long now) {
        Claim claim = share.claim;
        boolean enforced = policy(claim) == OnStoreFailure.LOCAL;
        long turn = enforced && claim.cost() > 0
                ? Judge.turn(claim, requireNonNull(share.usage).advance(claim.quota(), now))
                : 0;
        // What "allow" lets through beyond the quota is not held against the caller afterwards.
        long permits = enforced ? claim.cost() : Math.min(claim.cost(), before.remaining());
        charge(share, permits, 0, unsent, now);
        // A charge that Redis may or may not have made cannot be refunded safely.
        return passed(share.standing(now), turn, new LocalReceipt(now, unsent ? permits : 0));
    }

    private static Standing passed(Standing standing, long turn, Receipt receipt) {
        return new Standing(standing.remaining(), standing.reset(), 0, turn, standing.blockedFor(), receipt);
    }

    private Standing change(Request request, boolean unsent, long now) {
        Claim claim = request.claims().get(0);
        if (request.kind() == Request.Kind.RESET) {
            missed.remove(claim.account());
            // A charge that Redis carries out late would pass for one that came after the reset.
            miss(new Change(request, now, !share(claim, now).hasDoubtfulCharge), unsent);
            known.announceReset(claim.account(), now - request.age());
            shares.remove(claim.account());
        } else if (request.kind() == Request.Kind.REFUND) {
            miss(new Change(request, now, true), unsent);
        } else {
            Share share = share(claim, now);
            // What is given back beyond this instance's own charges comes off Redis's.
            long own = Math.max(claim.cost(), -share.unsent(now));
            if (own != claim.cost()) {
                miss(new Change(Request.adjust(claim.withCost(claim.cost() - own)), now, true), unsent);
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
    Request translate(Request request) {
        if (!(request.receipt() instanceof LocalReceipt receipt)) {
            return request;
        }
        Claim claim = request.claims().get(0);
        Quota quota = claim.quota();
        if (receipt.permits() == 0 || quota.delaysCalls()) {
            return Request.adjust(claim.withCost(0));
        }
        Usage before = Usage.none(quota, receipt.at());
        long now = clock.redisNow();
        long held = before.take(quota, receipt.permits()).advance(quota, now).used()
                - before.advance(quota, now).used();
        return Request.adjust(claim.withCost(-Math.max(0, held)));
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

    private void charge(Share share, long permits, long age, boolean unsent, long now) {
        if (permits != 0) {
            share.charge(permits, age, unsent, now);
            keep(share, false, now);
        }
    }

    private void keep(Share share, boolean wasRefused, long now) {
        shares.keep(share.claim.account(), share, share.claim.quota(), wasRefused, now);
        empty = false;
    }

    private Share share(Claim claim, long now) {
        Share share = shares.find(claim.account(), claim.quota(), now);
        if (share == null) {
            boolean divided =
                    policy(claim) == OnStoreFailure.LOCAL && claim.quota().isDivisible();
            share = new Share(claim, start(claim, now), divided ? instances.getAsInt() : 1);
        }
        share.claim = claim;
        return share;
    }

    /** The usage in Redis, as far as this instance knows. */
    private Usage start(Claim claim, long now) {
        Usage usage = missed.pendingReset(claim.account()) != null ? null : known.of(claim, now);
        return usage != null ? usage : Usage.none(claim.quota(), now);
    }

    private static OnStoreFailure policy(Claim claim) {
        return claim.quota().extras().onStoreFailure();
    }

    /** Whether it has nothing for Redis. It may say false until {@link #accounts} has found that out. */
    boolean isEmpty() {
        return empty;
    }

    /** Whether it has charged any of the request's accounts, and would not answer with a 503. */
    synchronized boolean canContinue(Request request) {
        long now = clock.redisNow();
        return request.claims().stream().noneMatch(claim -> policy(claim) == OnStoreFailure.DENY)
                && request.claims().stream()
                        .anyMatch(claim -> shares.find(claim.account(), claim.quota(), now) != null);
    }

    /** A claim on each account that it has something of. They may change while they are read, and repeat. */
    synchronized Iterator<Claim> accounts() {
        List<Iterator<Claim>> parts = new ArrayList<>();
        parts.add(missed.oneClaimPerAccount().iterator());
        shares.slots()
                .forEach(slots ->
                        parts.add(slots.stream().map(share -> share.claim).iterator()));
        CompositeIterator<Claim> all = new CompositeIterator<>();
        parts.forEach(all::add);
        empty = !all.hasNext();
        return all;
    }

    /**
     * What Redis must be told of an account, in order. Each request is given out once.
     *
     * @param forget whether Redis decides the account's calls from now on
     */
    synchronized List<Request> takeUnsent(Claim claim, boolean forget) {
        long now = clock.redisNow();
        List<Request> requests = new ArrayList<>();
        long lastReset = known.lastReset(claim.account());
        for (Change change : missed.remove(claim.account())) {
            if (!forget
                    && change.request().kind() == Request.Kind.ADJUST
                    && change.claim().cost() < 0) {
                // It may give back what another instance has yet to write.
                putBack(change);
            } else if (change.at() >= lastReset) {
                requests.add(change.asOf(now));
            }
        }

        Share share = shares.find(claim.account(), claim.quota(), now);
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
