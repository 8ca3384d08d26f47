package dev.sluice.pipeline;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.CallRejectedException;
import dev.sluice.CircuitOpenException;
import dev.sluice.InvalidCostException;
import dev.sluice.MissingKeyException;
import dev.sluice.breaker.Protection;
import dev.sluice.store.BlockKeeper;
import dev.sluice.store.Claim;
import dev.sluice.store.Micros;
import dev.sluice.store.Request;
import dev.sluice.store.Scheduler;
import dev.sluice.store.Store;
import dev.sluice.store.Verdict;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Where every call begins, whatever it came through. */
public final class Pipeline {

    private static final CompletableFuture<Verdict> UNLIMITED =
            CompletableFuture.completedFuture(new Verdict(true, List.of()));

    /** How long a call waits for its tier before it gets the plain rate. */
    private static final long TIER_DEADLINE = Micros.SECOND;

    private final BlockKeeper store;
    private final Scheduler scheduler;
    private final WaitingRoom waitingRoom;
    private final Seats threads;
    private final Seats calls;

    /** @param threads for waiting calls that each hold a thread
     * @param calls for those that hold none */
    public Pipeline(Store store, Scheduler scheduler, Seats threads, Seats calls) {
        this.store = new BlockKeeper(store);
        this.scheduler = scheduler;
        this.waitingRoom = new WaitingRoom(this.store, scheduler);
        this.threads = threads;
        this.calls = calls;
    }

    /** The store as calls see it. */
    public BlockKeeper store() {
        return store;
    }

    /**
     * Evaluates the call's expressions on this thread and asks the store.
     *
     * @param blocking whether a thread will be held while the attempt is undecided
     */
    public <C> Attempt begin(Guard<C> guard, C call, boolean blocking) {
        Demand<C> first = null;
        Demand<C> last = null;
        boolean mayWait = false;
        CompletableFuture<?> tiers = UNLIMITED;
        // By index here and further on, since the compiler cannot do away with an immutable list's iterator.
        for (int i = 0; i < guard.limits().size(); i++) {
            Limit<C> limit = guard.limits().get(i);
            if (!limit.terms().condition().test(call)) {
                continue;
            }
            String key = limit.terms().key().apply(call);
            if (key == null && limit.onMissingKey() != Limit.OnMissingKey.SHARED) {
                if (limit.onMissingKey() == Limit.OnMissingKey.DENY && !limit.shadow()) {
                    return rejected(guard, new MissingKeyException(limit.name()));
                }
                continue;
            }
            long cost = limit.terms().cost().applyAsLong(call);
            if (cost < 0) {
                if (!limit.shadow()) {
                    return rejected(guard, new InvalidCostException(limit.name()));
                }
                continue;
            }
            Demand<C> demand = new Demand<>(limit, requireNonNullElse(key, ""), cost, call, store);
            if (last == null) {
                first = demand;
            } else {
                last.next = demand;
            }
            last = demand;
            mayWait |= limit.patience() > 0 && !limit.shadow();
            if (!demand.tier.isDone() || demand.tier.isCompletedExceptionally()) {
                tiers = CompletableFuture.allOf(tiers, inTime(demand));
            }
        }
        CompletableFuture<Void> abandoned = mayWait ? new CompletableFuture<>() : null;
        Demand<C> demands = first;
        Protection protection = guard.protection();
        // A call that is bound to get a 503 is not charged at all. A refund would come too late for other calls.
        boolean onlyPeeks = first != null
                && protection != null
                && protection.breaker().isOpen()
                && !protection.answered().test(CircuitOpenException.class);
        CompletableFuture<Verdict> verdict = tiers == UNLIMITED
                ? decide(guard, demands, onlyPeeks, blocking, abandoned)
                : tiers.thenCompose(known -> decide(guard, demands, onlyPeeks, blocking, abandoned));
        return new Attempt(guard, demands, verdict, abandoned, onlyPeeks);
    }

    private static Attempt rejected(Guard<?> guard, CallRejectedException rejection) {
        return new Attempt(guard, null, CompletableFuture.failedFuture(rejection), null, false);
    }

    private CompletableFuture<?> inTime(Demand<?> demand) {
        Scheduler.Task deadline = scheduler.after(TIER_DEADLINE, demand::giveUpOnTier);

        return demand.tier.whenComplete((tier, failure) -> deadline.cancel());
    }

    /** @param abandoned null if no limit lets the call wait */
    private CompletableFuture<Verdict> decide(
            Guard<?> guard,
            @Nullable Demand<?> first,
            boolean onlyPeeks,
            boolean blocking,
            @Nullable CompletableFuture<Void> abandoned) {
        List<Claim> claims = List.of();

        boolean shadows = false;
        for (Demand<?> demand = first; demand != null; demand = demand.next) {
            demand.resolve(guard.protection() != null);
            claims = demand.isEnforced() ? append(claims, demand.claim()) : claims;
            shadows |= demand.isShadow();
        }
        CompletableFuture<Verdict> verdict;
        if (claims.isEmpty()) {
            verdict = UNLIMITED;
        } else if (onlyPeeks) {
            verdict = store.submit(Request.peek(claims));
        } else if (abandoned == null) {
            verdict = store.submit(Request.acquire(claims));
        } else {
            verdict = waitingRoom.acquire(
                    claims,
                    blocking ? threads : calls,
                    abandoned,
                    micros -> Demand.from(first).forEach(demand -> demand.countWait(micros)));
        }
        return shadows && !onlyPeeks ? verdict.thenCompose(result -> countShadows(first, result)) : verdict;
    }

    /** Each by itself and after the rest, so that no shadow can make another limit's charge fail. */
    private CompletableFuture<Verdict> countShadows(@Nullable Demand<?> first, Verdict verdict) {
        CompletableFuture<?>[] counts = Demand.from(first)
                .filter(demand -> demand.isShadow() && verdict.allowed())
                .map(demand -> store.submit(Request.acquire(List.of(demand.claim())))
                        .thenAccept(counted -> demand.stand(counted.first())))
                .toArray(CompletableFuture<?>[]::new);
        return CompletableFuture.allOf(counts).handle((counted, failure) -> verdict);
    }

    /** Most calls have one charge, and so need no growing list. */
    private static List<Claim> append(List<Claim> earlier, Claim claim) {
        if (earlier.isEmpty()) {
            return List.of(claim);
        }
        List<Claim> claims = earlier.size() > 1 ? earlier : new ArrayList<>(earlier);
        claims.add(claim);
        return claims;
    }
}
