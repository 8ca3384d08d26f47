package dev.sluice.pipeline;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.MissingKeyException;
import dev.sluice.SluiceListener;
import dev.sluice.store.Claim;
import dev.sluice.store.Request;
import dev.sluice.store.Store;
import dev.sluice.store.Verdict;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Where every call begins, whatever it came through. */
public final class Pipeline {

    private static final CompletableFuture<Verdict> UNLIMITED =
            CompletableFuture.completedFuture(new Verdict(true, List.of()));

    final Store store;
    final SluiceListener listener;
    private final WaitingRoom waitingRoom;

    public Pipeline(Store store, WaitingRoom waitingRoom, SluiceListener listener) {
        this.store = store;
        this.listener = listener;
        this.waitingRoom = waitingRoom;
    }

    /**
     * Evaluates the call's expressions on this thread and asks the store.
     *
     * @param blocking whether a thread will be held while the attempt is undecided
     */
    public Attempt begin(Guard guard, Call call, boolean blocking) {
        Demand first = null;
        Demand last = null;
        boolean mayWait = false;
        CompletableFuture<?> tiers = UNLIMITED;
        // By index here and further on, since the compiler cannot do away with an immutable list's iterator.
        for (int i = 0; i < guard.limits().size(); i++) {
            Limit limit = guard.limits().get(i);
            if (call.caller().hasPaid(limit) || !limit.terms().condition().test(call)) {
                continue;
            }
            String key = limit.terms().key().apply(call);
            if (key != null || limit.onMissingKey() == Limit.OnMissingKey.SHARED) {
                Demand demand = new Demand(limit, requireNonNullElse(key, ""), call);
                if (last == null) {
                    first = demand;
                } else {
                    last.next = demand;
                }
                last = demand;
                mayWait |= demand.patience > 0 && !limit.shadow();
                if (!demand.tier.isDone() || demand.tier.isCompletedExceptionally()) {
                    tiers = CompletableFuture.allOf(tiers, demand.tier);
                }
            } else if (limit.onMissingKey() == Limit.OnMissingKey.DENY && !limit.shadow()) {
                var denied = CompletableFuture.<Verdict>failedFuture(new MissingKeyException(limit.name()));
                return new Attempt(this, guard, call, null, denied, null);
            }
        }
        CompletableFuture<Void> abandoned = mayWait ? new CompletableFuture<>() : null;
        Demand demands = first;
        CompletableFuture<Verdict> verdict = tiers == UNLIMITED
                ? decide(demands, blocking, abandoned)
                : tiers.thenCompose(known -> decide(demands, blocking, abandoned));
        return new Attempt(this, guard, call, demands, verdict, abandoned);
    }

    /** @param abandoned null if no limit lets the call wait */
    private CompletableFuture<Verdict> decide(
            @Nullable Demand first, boolean blocking, @Nullable CompletableFuture<Void> abandoned) {
        List<Claim> claims = List.of();
        boolean shadows = false;
        for (Demand demand = first; demand != null; demand = demand.next) {
            demand.resolve();
            claims = demand.isEnforced() ? demand.after(claims) : claims;
            shadows |= demand.isShadow();
        }
        CompletableFuture<Verdict> verdict;
        if (claims.isEmpty()) {
            verdict = UNLIMITED;
        } else if (abandoned == null) {
            verdict = store.submit(Request.acquire(claims));
        } else {
            verdict = waitingRoom.acquire(
                    store,
                    claims,
                    blocking,
                    abandoned,
                    micros -> Demand.from(first).forEach(demand -> demand.countWait(micros)));
        }
        return shadows ? verdict.thenCompose(result -> countShadows(first, result)) : verdict;
    }

    /** Each by itself and after the rest, so that no shadow can make another limit's charge fail. */
    private CompletableFuture<Verdict> countShadows(@Nullable Demand first, Verdict verdict) {
        CompletableFuture<?>[] counts = Demand.from(first)
                .filter(demand -> demand.isShadow() && verdict.allowed())
                .map(demand -> store.submit(Request.acquire(demand.after(List.of())))
                        .thenAccept(counted -> demand.stand(counted, 0)))
                .toArray(CompletableFuture<?>[]::new);
        return CompletableFuture.allOf(counts).handle((counted, failure) -> verdict);
    }
}
