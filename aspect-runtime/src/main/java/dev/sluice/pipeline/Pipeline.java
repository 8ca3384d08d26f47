package dev.sluice.pipeline;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.MissingKeyException;
import dev.sluice.SluiceListener;
import dev.sluice.store.Claim;
import dev.sluice.store.Request;
import dev.sluice.store.Store;
import dev.sluice.store.Verdict;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;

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
        List<Demand> demands = new ArrayList<>(guard.limits().size());
        CompletableFuture<Void> abandoned = new CompletableFuture<>();
        CompletableFuture<?> tiers = UNLIMITED;
        for (Limit limit : guard.limits()) {
            if (call.caller().hasPaid(limit) || !limit.terms().condition().test(call)) {
                continue;
            }
            String key = limit.terms().key().apply(call);
            if (key != null || limit.onMissingKey() == Limit.OnMissingKey.SHARED) {
                Demand demand = new Demand(limit, requireNonNullElse(key, ""), call);
                demands.add(demand);
                if (!demand.tier.isDone() || demand.tier.isCompletedExceptionally()) {
                    tiers = CompletableFuture.allOf(tiers, demand.tier);
                }
            } else if (limit.onMissingKey() == Limit.OnMissingKey.DENY && !limit.shadow()) {
                var denied = CompletableFuture.<Verdict>failedFuture(new MissingKeyException(limit.name()));
                return new Attempt(this, guard, call, List.of(), denied, abandoned);
            }
        }
        CompletableFuture<Verdict> verdict = tiers == UNLIMITED
                ? decide(demands, blocking, abandoned)
                : tiers.thenCompose(known -> decide(demands, blocking, abandoned));
        return new Attempt(this, guard, call, demands, verdict, abandoned);
    }

    /** Leaves in the list the demands that were asked: the enforced ones, in the verdict's order, and the shadows. */
    private CompletableFuture<Verdict> decide(
            List<Demand> demands, boolean blocking, CompletableFuture<Void> abandoned) {
        List<Claim> claims = new ArrayList<>(demands.size());
        boolean shadows = false;
        for (Iterator<Demand> each = demands.iterator(); each.hasNext(); ) {
            Demand demand = each.next();
            if (!demand.resolve()) {
                each.remove();
            } else if (demand.limit.shadow()) {
                shadows = true;
            } else {
                demand.addClaimsTo(claims);
            }
        }
        CompletableFuture<Verdict> verdict =
                claims.isEmpty() ? UNLIMITED : waitingRoom.acquire(store, claims, demands, blocking, abandoned);
        return shadows ? verdict.thenCompose(result -> countShadows(demands, result)) : verdict;
    }

    /** Each by itself and after the rest, so that no shadow can make another limit's charge fail. */
    private CompletableFuture<Verdict> countShadows(List<Demand> demands, Verdict verdict) {
        CompletableFuture<?>[] counts = demands.stream()
                .filter(demand -> demand.limit.shadow() && verdict.allowed())
                .map(demand -> store.submit(Request.acquire(demand.addClaimsTo(new ArrayList<>())))
                        .thenAccept(counted -> demand.stand(counted, 0)))
                .toArray(CompletableFuture<?>[]::new);
        return CompletableFuture.allOf(counts).handle((counted, failure) -> verdict);
    }
}
