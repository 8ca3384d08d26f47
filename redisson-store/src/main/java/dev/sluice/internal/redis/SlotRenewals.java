package dev.sluice.internal.redis;

import dev.sluice.internal.store.Balance;
import dev.sluice.internal.store.Charge;
import dev.sluice.internal.store.Micros;
import dev.sluice.internal.store.Quota;
import dev.sluice.internal.store.Receipt;
import dev.sluice.internal.store.Scheduler;
import dev.sluice.internal.store.StoreRequest;
import dev.sluice.internal.store.UsageKey;
import dev.sluice.internal.store.Verdict;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps this instance's slots alive in Redis. A slot there is a charge that expires after {@link Quota#SLOT_LIFE}, so
 * those of a killed instance, or whose release was lost, free themselves. Each is renewed until its call ends.
 *
 * <p>It also counts the slots that this instance holds. While Redis is unavailable the {@link OutageStore} passes every
 * slot without recording it, and that count is checked against the instance's share. A renewal then records the slot
 * as soon as Redis is back.
 */
final class SlotRenewals {

    private static final long RENEWAL = Quota.SLOT_LIFE / 4;
    private static final long RETRY = Micros.SECOND / 5;
    private static final CompletableFuture<Verdict> NOTHING_TO_REFUND =
            CompletableFuture.completedFuture(new Verdict(true, List.of(Balance.UNLIMITED)));

    private final Function<StoreRequest, CompletableFuture<Verdict>> redis;
    private final Scheduler scheduler;
    private final IntSupplier instances;

    /** The slots held for each key. Guarded by this object's lock. */
    private final Map<UsageKey, Long> held = new HashMap<>();

    private volatile boolean closed;

    SlotRenewals(Function<StoreRequest, CompletableFuture<Verdict>> redis, Scheduler scheduler, IntSupplier instances) {
        this.redis = redis;
        this.scheduler = scheduler;
        this.instances = instances;
    }

    static boolean areIn(StoreRequest request) {
        for (int i = 0; i < request.charges().size(); i++) {
            if (request.charges().get(i).quota().isHeldUntilReleased()) {
                return true;
            }
        }
        return false;
    }

    CompletableFuture<Verdict> submit(StoreRequest request) {
        return request.receipt() instanceof Slot slot
                ? slot.end()
                : redis.apply(request).thenApply(verdict -> check(request, verdict));
    }

    void close() {
        closed = true;
    }

    /** Gives the call its slots. If this instance has no room for them, undoes all the charges and refuses it. */
    private Verdict check(StoreRequest request, Verdict verdict) {
        List<Charge> charges = request.charges();
        List<Balance> balances = new ArrayList<>(verdict.balances());
        boolean charged = verdict.allowed() && request.kind() == StoreRequest.Kind.ACQUIRE;
        boolean allowed = countLocally(charges, balances, charged) && verdict.allowed();
        for (int i = 0; charged && i < charges.size(); i++) {
            Charge charge = charges.get(i);
            Balance balance = balances.get(i);
            if (!allowed && charge.cost() > 0) {
                var unused = redis.apply(StoreRequest.refund(charge, balance.receipt()));
                balances.set(
                        i,
                        balance.withRemaining(Math.min(
                                balance.remaining() + charge.cost(),
                                charge.quota().capacity())));
            } else if (charge.quota().isHeldUntilReleased()) {
                balances.set(i, balance.withReceipt(new Slot(charge).keep(balance.receipt())));
            }
        }
        return new Verdict(allowed, balances);
    }

    /** Applies this instance's counts to the balances, and returns whether there is room. Then it may take it. */
    private synchronized boolean countLocally(List<Charge> charges, List<Balance> balances, boolean take) {
        boolean room = true;
        for (int i = 0; i < charges.size(); i++) {
            Charge charge = charges.get(i);
            long own = held.getOrDefault(charge.usageKey(), 0L);
            if (charge.quota().isHeldUntilReleased()) {
                Balance balance =
                        balances.get(i).withUsed(Math.max(own, balances.get(i).used()));
                boolean fits = !balance.fits() || own + charge.cost() <= allowance(charge.quota(), balance.receipt());
                balances.set(
                        i, fits ? balance : balance.refusedFor(charge.quota().count() == 0 ? Micros.FOREVER : RETRY));
                room &= fits;
            }
        }
        if (room && take) {
            charges.stream()
                    .filter(charge -> charge.quota().isHeldUntilReleased())
                    .forEach(charge -> held.merge(charge.usageKey(), charge.cost(), Long::sum));
        }
        return room;
    }

    /** The whole quota bounds an instance even when Redis decides, since Redis may have lost its slots. */
    private long allowance(Quota quota, Receipt receipt) {
        if (receipt instanceof Receipt.Position) {
            return quota.capacity();
        }
        return quota.options().onStoreFailure() == Quota.OnStoreFailure.ALLOW
                ? Long.MAX_VALUE
                : -Math.floorDiv(-quota.capacity(), instances.getAsInt());
    }

    private synchronized void uncount(Charge charge) {
        held.computeIfPresent(charge.usageKey(), (key, count) -> count > charge.cost() ? count - charge.cost() : null);
    }

    /**
     * One slot. It is idle (a timer is set), being renewed (no timer), or ended. Whichever of {@link #end} and a renewal
     * finishes last refunds the latest charge, so no receipt is used twice. The slot's own lock guards its state.
     */
    private final class Slot implements Receipt {

        private final Charge charge;
        private Receipt inRedis = Receipt.NONE;
        private Scheduler.@Nullable Task timer;
        private boolean ended;

        Slot(Charge charge) {
            this.charge = charge;
        }

        /** @param receipt the latest answer, which is the earlier receipt again if a renewal did not reach Redis */
        Slot keep(Receipt receipt) {
            synchronized (this) {
                boolean recorded = receipt instanceof Receipt.Position && !receipt.equals(inRedis);
                inRedis = receipt instanceof Receipt.Position ? receipt : Receipt.NONE;
                if (!ended) {
                    timer = scheduler.after(recorded ? RENEWAL : RETRY, this::renew);
                    return this;
                }
            }
            var unused = refund();
            return this;
        }

        private void renew() {
            Receipt earlier;
            synchronized (this) {
                if (ended || closed) {
                    return;
                }
                timer = null;
                earlier = inRedis;
            }
            var unused = redis.apply(StoreRequest.renew(charge, earlier))
                    .handle((verdict, failure) ->
                            keep(failure == null ? verdict.first().receipt() : Receipt.NONE));
        }

        CompletableFuture<Verdict> end() {
            Scheduler.Task idle;
            synchronized (this) {
                ended = true;
                idle = timer;
            }
            uncount(charge);
            if (idle == null) {
                return NOTHING_TO_REFUND;
            }
            idle.cancel();
            return refund();
        }

        private CompletableFuture<Verdict> refund() {
            return inRedis.equals(Receipt.NONE) ? NOTHING_TO_REFUND : redis.apply(StoreRequest.refund(charge, inRedis));
        }
    }
}
