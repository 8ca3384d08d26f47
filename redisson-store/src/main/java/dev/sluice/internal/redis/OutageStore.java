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
 * Decides requests while Redis is unavailable, and keeps what must be written back: each key's {@link OutageShare} of
 * charges and blocks, and the {@link OutageChanges}. It is empty until it records one of those, and again once a
 * write-back pass finds none left. Its own lock guards both; a sender may take that lock while holding its own.
 */
final class OutageStore {
    /** The retry delay when only this instance's share is used up, not the whole quota. Redis may be back by then. */
    private static final long RETRY_SHARE = 5 * Micros.SECOND;

    private static final Receipt UNCHARGED = new LocalReceipt(0, 0);

    /** The receipt for a charge made during an outage, of which {@code permits} can be refunded. */
    private record LocalReceipt(long at, long permits) implements Receipt {}

    final EvictionCounter evictions = new EvictionCounter();
    private final MonotonicClock clock;
    private final LastKnownUsage known;
    private final IntSupplier instances;
    private final UsageCache<UsageKey, OutageShare> shares;

    /** A key's changes are written back before its share. */
    private final OutageChanges changes;

    private volatile boolean empty = true;

    OutageStore(MonotonicClock clock, LastKnownUsage known, IntSupplier instances, MemoryBudget budget) {
        this.clock = clock;
        this.known = known;
        this.instances = instances;
        this.shares = new UsageCache<>(budget.tenths(8), clock.nowInBackground(), evictions);
        this.changes = new OutageChanges(budget.tenths(2));
    }

    /** @param unsent false if Redis may have applied the request, which must then not be written back */
    synchronized CompletableFuture<Verdict> submit(StoreRequest request, boolean unsent) {
        if (request.kind() == StoreRequest.Kind.LEASE) {
            return CompletableFuture.completedFuture(new Verdict(false, List.of()));
        }
        long now = clock.redisNow();
        try {
            return CompletableFuture.completedFuture(
                    request.kind().decidesACall()
                            ? decide(request, unsent, now)
                            : new Verdict(true, List.of(change(request, unsent, now))));
        } catch (CapacityExceededException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    /** Takes back a request from {@link #takeUnsent} that failed, without charging a surviving share twice. */
    synchronized CompletableFuture<Verdict> takeBack(StoreRequest request, boolean unsent) {
        Charge charge = request.charges().get(0);
        long now = clock.redisNow();
        StoreRequest reset = changes.pendingReset(charge.usageKey());
        // Only a written-back reset has an age. So a waiting reset without one is newer than this request.
        boolean wasReset = reset != null && reset.age() == 0;
        OutageShare share = shares.find(charge.usageKey(), charge.quota(), now);
        if (!wasReset && (share == null || !share.hasWrittenBack)) {
            return submit(request, unsent);
        }
        if (unsent && !wasReset) {
            putBack(new Change(request, now, true));
        }
        return CompletableFuture.completedFuture(new Verdict(true, List.of()));
    }

    private Verdict decide(StoreRequest request, boolean unsent, long now) {
        List<OutageShare> own =
                request.charges().stream().map(charge -> share(charge, now)).toList();
        List<Balance> before = own.stream().map(share -> balance(share, now)).toList();
        boolean allowed = before.stream().allMatch(Balance::fits);
        if (request.kind() == StoreRequest.Kind.PEEK) {
            return new Verdict(allowed, before);
        }
        if (!allowed) {
            for (int i = 0; i < own.size(); i++) {
                OutageShare share = own.get(i);
                if (!before.get(i).fits() && (share.speedUp(now) || share.unsent(now) > 0)) {
                    keep(share, true, now);
                }
            }

            return new Verdict(false, before);
        }
        for (Charge charge : request.charges()) {
            if (policy(charge) == OnStoreFailure.DENY) {
                throw new CapacityExceededException(charge.quota().name(), "The rate limit cannot be checked.");
            }
        }
        List<Balance> after = new ArrayList<>();
        for (int i = 0; i < own.size(); i++) {
            after.add(acquire(own.get(i), before.get(i), unsent, now));
        }
        return new Verdict(true, after);
    }

    private Balance balance(OutageShare share, long now) {
        Balance balance = share.balance(now);
        if (balance.fits()
                || policy(share.charge) == OnStoreFailure.ALLOW
                || share.charge.quota().isHeldUntilReleased()) {
            return balance.passed(0, UNCHARGED);
        }
        if (!share.isDivided()) {
            return balance;
        }
        // Whatever other instances did, the client has used at least Redis's usage plus this instance's charges.
        Quota quota = share.charge.quota();
        Usage least = usageInRedis(share.charge, now).advance(quota, now);
        least = share.unsent(now) > 0 ? least.take(quota, share.unsent(now)) : least;
        long certain = RequestEvaluator.apply(StoreRequest.peek(List.of(share.charge)), new Usage[] {least}, now)
                .retryAfter();

        return balance.refusedFor(Math.min(balance.retryAfter(), Math.max(certain, RETRY_SHARE)))
                .withRemaining(balance.remaining());
    }

    private Balance acquire(OutageShare share, Balance before, boolean unsent, long now) {
        Charge charge = share.charge;
        boolean enforced = policy(charge) == OnStoreFailure.LOCAL;
        long turn = enforced && charge.cost() > 0
                ? RequestEvaluator.turn(charge, requireNonNull(share.usage).advance(charge.quota(), now))
                : 0;
        // Under the ALLOW policy, calls beyond the quota are not charged to the client afterwards.
        long permits = enforced ? charge.cost() : Math.min(charge.cost(), before.remaining());
        charge(share, permits, 0, unsent, now);
        // A charge that Redis may or may not have made cannot be refunded safely.
        Receipt receipt = new LocalReceipt(now, unsent ? permits : 0);
        share.newest = receipt;
        return share.balance(now).passed(turn, receipt);
    }

    private Balance change(StoreRequest request, boolean unsent, long now) {
        Charge charge = request.charges().get(0);
        if (request.kind() == StoreRequest.Kind.RESET) {
            changes.remove(charge.usageKey());
            // Redis may still apply a charge that timed out. A backdated reset would spare it, as a newer charge.
            queueChange(new Change(request, now, !share(charge, now).hasDoubtfulCharge), unsent);
            known.announceReset(charge.usageKey(), now - request.age());
            shares.remove(charge.usageKey());
        } else if (request.kind() == StoreRequest.Kind.REFUND) {
            queueChange(new Change(request, now, true), unsent);
        } else if (request.receipt() instanceof Receipt.Grant lease) {
            boolean owed = unsent && charge.cost() > 0 && changes.pendingReset(charge.usageKey()) == null;
            queueChange(new Change(StoreRequest.refund(charge, lease.position()), now, true), owed);
        } else if (request.kind() == StoreRequest.Kind.ADJUST) {
            OutageShare share = share(charge, now);
            // Permits freed beyond this instance's unsent charges must come off the usage in Redis.
            long own = Math.max(charge.cost(), -share.unsent(now));
            if (own != charge.cost()) {
                queueChange(new Change(StoreRequest.adjust(charge.withCost(charge.cost() - own)), now, true), unsent);
            }
            charge(share, own, request.age(), unsent, now);
            charge(share, charge.cost() - own, 0, false, now);
        }
        // A renewal is not queued, since it is repeated. The earlier charge stands, unless Redis may have replaced it.
        return share(charge, now)
                .balance(now)
                .passed(0, request.kind() == StoreRequest.Kind.RENEW && unsent ? request.receipt() : UNCHARGED);
    }

    /**
     * Turns the refund of a charge made during an outage into an adjustment, which works before or after write-back. It
     * frees what would still be in use if that charge were the only one. Returns other requests unchanged.
     */
    StoreRequest translate(StoreRequest request) {
        if (!(request.receipt() instanceof LocalReceipt receipt)) {
            return request;
        }
        Charge charge = request.charges().get(0);
        Quota quota = charge.quota();
        if (receipt.permits() == 0
                || quota.isHeldUntilReleased()
                || (quota.delaysCalls() && !isNewest(charge, receipt))) {
            return StoreRequest.adjust(charge.withCost(0));
        }
        Usage before = Usage.none(quota, receipt.at());
        long now = clock.redisNow();
        long held = before.take(quota, Math.min(receipt.permits(), charge.cost()))
                        .advance(quota, now)
                        .used()
                - before.advance(quota, now).used();
        return StoreRequest.adjust(charge.withCost(-Math.max(0, held)));
    }

    /** A leaky bucket can take back only its last turn, as when a call gets one and then finds no slot. */
    @SuppressWarnings("ReferenceEquality") // Two charges at one moment have equal receipts.
    private synchronized boolean isNewest(Charge charge, Receipt receipt) {
        OutageShare share = shares.find(charge.usageKey(), charge.quota(), clock.redisNow());
        return share != null && share.newest == receipt;
    }

    private void queueChange(Change change, boolean unsent) {
        if (unsent) {
            changes.add(change);
            empty = false;
        }
    }

    private void putBack(Change change) {
        changes.putBack(change);
        empty = false;
    }

    private void charge(OutageShare share, long permits, long age, boolean unsent, long now) {
        // SlotRenewals counts slots, and records them when Redis returns.
        if (permits != 0 && !share.charge.quota().isHeldUntilReleased()) {
            share.charge(permits, age, unsent, now);
            keep(share, false, now);
        }
    }

    private void keep(OutageShare share, boolean wasRefused, long now) {
        shares.keep(share.charge.usageKey(), share, share.charge.quota(), wasRefused, now);
        empty = false;
    }

    private OutageShare share(Charge charge, long now) {
        OutageShare share = shares.find(charge.usageKey(), charge.quota(), now);
        if (share == null) {
            boolean divided =
                    policy(charge) == OnStoreFailure.LOCAL && charge.quota().isDivisible();
            share = new OutageShare(charge, usageInRedis(charge, now), divided ? instances.getAsInt() : 1);
        }
        share.charge = charge;
        return share;
    }

    /** The usage in Redis as far as this instance knows, or none if a reset is waiting. */
    private Usage usageInRedis(Charge charge, long now) {
        Usage usage = changes.pendingReset(charge.usageKey()) != null ? null : known.of(charge, now);
        return usage != null ? usage : Usage.none(charge.quota(), now);
    }

    private static OnStoreFailure policy(Charge charge) {
        return charge.quota().options().onStoreFailure();
    }

    /** Whether nothing is left to write back. May stay false until the next {@link #pendingCharges}. */
    boolean isEmpty() {
        return empty;
    }

    /** Whether one of the request's keys has a share, and none of its limits has the DENY policy. */
    synchronized boolean canContinue(StoreRequest request) {
        long now = clock.redisNow();
        return request.charges().stream().noneMatch(charge -> policy(charge) == OnStoreFailure.DENY)
                && request.charges().stream()
                        .anyMatch(charge -> shares.find(charge.usageKey(), charge.quota(), now) != null);
    }

    /** A charge for each key with a share or a change. Not a snapshot, and a key may appear twice. */
    synchronized Iterator<Charge> pendingCharges() {
        List<Iterator<Charge>> parts = new ArrayList<>();
        parts.add(changes.oneChargePerUsageKey().iterator());
        shares.cells()
                .forEach(cells ->
                        parts.add(cells.stream().map(share -> share.charge).iterator()));
        CompositeIterator<Charge> all = new CompositeIterator<>();
        parts.forEach(all::add);
        empty = !all.hasNext();
        return all;
    }

    /** Hands out a key's write-back requests, in order and once. {@code forget} also drops the key's share. */
    synchronized List<StoreRequest> takeUnsent(Charge charge, boolean forget) {
        long now = clock.redisNow();
        List<StoreRequest> requests = new ArrayList<>();
        long lastReset = known.lastReset(charge.usageKey());
        for (Change change : changes.remove(charge.usageKey())) {
            if (!forget
                    && change.request().kind() == StoreRequest.Kind.ADJUST
                    && change.charge().cost() < 0) {
                // Hold it back: it may free permits that another instance has not written back yet.
                putBack(change);
            } else if (change.at() >= lastReset) {
                requests.add(change.asOf(now));
            }
        }

        OutageShare share = shares.find(charge.usageKey(), charge.quota(), now);
        if (share != null) {
            requests.addAll(share.takeUnsent(now, lastReset));
            if (forget) {
                shares.remove(charge.usageKey());
            }
        }
        return requests;
    }

    synchronized void clear() {
        shares.clear();
        changes.clear();

        empty = true;
    }
}
