package dev.sluice.internal.redis.lease;

import dev.sluice.internal.store.Balance;
import dev.sluice.internal.store.Charge;
import dev.sluice.internal.store.Micros;
import dev.sluice.internal.store.Quota;
import dev.sluice.internal.store.Receipt;
import dev.sluice.internal.store.Scheduler;
import dev.sluice.internal.store.StoreRequest;
import dev.sluice.internal.store.Verdict;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * This instance's leases on one key. It asks for the next lease when the last is half spent or half over, so that calls
 * never wait for one, and it ends when its last lease has gone back.
 *
 * <p>A lease is spent only until its time is up, counted from before Redis was asked. It goes back that long after Redis
 * answered. So its end by Redis's clock lies between the two. One lock guards it and its leases, and is never
 * held while a request is sent.
 */
final class LeasedKey {

    /** How long to go without asking, after a lease was declined or came too late to be of use. */
    private static final long PAUSE = Micros.SECOND / 10;

    final CompletableFuture<Void> ended = new CompletableFuture<>();

    /** A monitor, since a contended {@code Lock} parks its thread, which BlockHound forbids on an event loop. */
    private final Object lock = new Object();

    private final Charge key;
    private final Quota quota;
    private final long millis;
    private final Function<StoreRequest, CompletableFuture<Verdict>> redis;
    private final Clock clock;
    private final Scheduler scheduler;

    /** The leases whose time is not up, oldest first. */
    private final List<Lease> open = new ArrayList<>();

    /** The leases that Redis still counts, and how many of their permits no call has used. */
    private int out;

    private long unused;

    /** What Redis last said of the key. */
    private Balance latest;

    /** Whether a request for a lease is in flight, or the pause after one is. */
    private boolean asking = true;

    private boolean stopped;

    /** The calls and their costs since the last request for a lease. */
    private long calls;

    private long demand;
    private long askedAt;

    /** The owner must {@link #ask} for the first lease. */
    LeasedKey(
            Charge key,
            Balance latest,
            Function<StoreRequest, CompletableFuture<Verdict>> redis,
            Clock clock,
            Scheduler scheduler) {
        this.key = key;
        this.quota = key.quota();
        this.millis = LeaseTerms.millis(quota);
        this.latest = latest;
        this.redis = redis;
        this.clock = clock;
        this.scheduler = scheduler;
        this.askedAt = clock.millis();
    }

    /** Pays the cost from a lease. Returns null if none can, or if the call has another quota, as after an override. */
    @SuppressWarnings("ReferenceEquality")
    @Nullable
    Balance spend(Quota under, long cost) {
        if (under != quota || !LeaseTerms.isWorthLeasing(quota, cost)) {
            return null;
        }
        long now = clock.millis();
        Balance balance = null;
        long wanted;
        synchronized (lock) {
            Lease lease = stopped ? null : leaseFor(cost, now);
            if (lease != null) {
                lease.left -= cost;
                unused -= cost;
                balance = withoutUnused(latest, quota, lease);
            }
            calls++;
            demand += cost;
            wanted = asking || stopped || !runsLow(now) ? 0 : startAsking(now);
        }
        if (wanted > 0) {
            ask(wanted);
        }
        return balance;
    }

    private @Nullable Lease leaseFor(long cost, long now) {
        for (int i = 0; i < open.size(); i++) {
            Lease lease = open.get(i);
            if (now >= lease.until) {
                open.remove(i--);
            } else if (lease.left >= cost && now >= lease.from) {
                return lease;
            }
        }
        return null;
    }

    private boolean runsLow(long now) {
        Lease newest = open.isEmpty() ? null : open.get(open.size() - 1);
        return newest == null || 2 * newest.left <= newest.size || 2 * (now - newest.from) >= millis;
    }

    /** Returns the permits that calls at the recent rate would use in a lease's time, or 0 if the key has cooled. */
    private long startAsking(long now) {
        double scale = (double) millis / Math.max(1, now - askedAt);
        if (2 * calls * scale < HotKeyDetector.HOT_CALLS || demand == 0) {
            return 0;
        }
        long wanted = (long) Math.ceil(demand * scale);
        asking = true;
        askedAt = now;
        calls = 0;
        demand = 0;
        return wanted;
    }

    void ask(long wanted) {
        long size = Math.min(wanted, LeaseTerms.mostPermits(quota));
        long from = clock.millis();
        var unusedResult = redis.apply(StoreRequest.lease(
                        key.withCost(size + LeaseTerms.padding(quota)),
                        Ledger.entry(key),
                        Ledger.recall(key).withCost(0),
                        LeaseTerms.datedAhead(quota)))
                .whenComplete((verdict, failure) -> {
                    boolean granted = failure == null && verdict.allowed();
                    if (granted) {
                        keep(new Lease(verdict.first(), size, from), verdict.first());
                    }
                    if (granted && 4 * (clock.millis() - from) < 3 * millis) {
                        finishAsking();
                    } else {
                        scheduler.after(PAUSE, this::finishAsking);
                    }
                });
    }

    private void keep(Lease lease, Balance balance) {
        synchronized (lock) {
            open.add(lease);
            out++;
            unused += lease.receipt.permits();
            latest = balance;
        }
        scheduler.after(1000 * (lease.until - lease.from), () -> giveBack(lease));
    }

    private void finishAsking() {
        synchronized (lock) {
            asking = false;
        }
        endIfIdle();
    }

    private void giveBack(Lease lease) {
        long spent;
        synchronized (lock) {
            open.remove(lease);
            lease.givenBack = true;
            spent = lease.size - lease.left;
        }
        Receipt.Grant receipt = lease.receipt;
        long rest = receipt.permits() - spent;
        // To a bucket the spent permits are then a later charge, which a refund never counts as refilled.
        Receipt.Position beforeSpent =
                new Receipt.Position(receipt.position().at(), receipt.position().mark() - spent);
        var unusedResult = redis.apply(StoreRequest.returnLease(
                        key.withCost(rest),
                        Ledger.entry(key),
                        new Receipt.Grant(beforeSpent, receipt.listedAt(), rest)))
                .whenComplete((verdict, failure) -> {
                    synchronized (lock) {
                        out--;
                        unused -= rest;
                        latest = failure == null ? verdict.first() : latest;
                    }
                    endIfIdle();
                });
    }

    private void endIfIdle() {
        synchronized (lock) {
            if (asking || out > 0) {
                return;
            }
            stopped = true;
        }
        ended.complete(null);
    }

    /** Spends and asks no more. The leases still go back at their time. */
    void stop() {
        synchronized (lock) {
            stopped = true;
        }
    }

    /** Notes a balance that Redis has just given, and returns it as it would be without this instance's leases. */
    Balance correct(Balance balance, Quota under) {
        synchronized (lock) {
            latest = balance;
            return withoutUnused(balance, under, balance.receipt());
        }
    }

    private Balance withoutUnused(Balance balance, Quota under, Receipt receipt) {
        long used = Math.max(0, balance.used() - unused);
        long fullReset = under.isBucket() && balance.used() > 0
                ? (long) ((double) balance.fullReset() * used / balance.used())
                : balance.fullReset();
        return new Balance(
                Math.max(0, under.capacity() - used), used, balance.reset(), fullReset, 0, false, 0, 0, receipt);
    }

    /** One lease, and the receipt of each call that it paid for. Its times are the clock's milliseconds. */
    final class Lease implements Receipt {
        private final Receipt.Grant receipt;
        private final long size;
        private final long from;
        private final long until;
        private long left;
        private boolean givenBack;

        private Lease(Balance granted, long size, long from) {
            this.receipt = (Receipt.Grant) granted.receipt();
            this.size = size;
            this.left = size;
            this.from = from;
            this.until = from + LeaseTerms.spendableMillis(quota, granted.fullReset());
        }

        /** Refunds a call's permits to the lease, or to Redis if the lease has gone back. */
        CompletableFuture<Verdict> refund(Charge charge) {
            synchronized (lock) {
                if (!givenBack) {
                    left += charge.cost();
                    unused += charge.cost();
                    return CompletableFuture.completedFuture(
                            new Verdict(true, List.of(withoutUnused(latest, quota, Receipt.NONE))));
                }
            }
            return redis.apply(StoreRequest.refund(charge, receipt.position()));
        }
    }
}
