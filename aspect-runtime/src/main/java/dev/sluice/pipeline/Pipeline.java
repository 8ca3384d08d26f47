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
        List<Demand> demands = new ArrayList<>(guard.limits().size());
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
                demands.add(demand);
                mayWait |= demand.patience > 0 && !limit.shadow();
                if (!demand.tier.isDone() || demand.tier.isCompletedExceptionally()) {
                    tiers = CompletableFuture.allOf(tiers, demand.tier);
                }
            } else if (limit.onMissingKey() == Limit.OnMissingKey.DENY && !limit.shadow()) {
                var denied = CompletableFuture.<Verdict>failedFuture(new MissingKeyException(limit.name()));
                return new Attempt(this, guard, call, List.of(), denied, null);
            }
        }
        CompletableFuture<Void> abandoned = mayWait ? new CompletableFuture<>() : null;
        CompletableFuture<Verdict> verdict = tiers == UNLIMITED
                ? decide(demands, blocking, abandoned)
                : tiers.thenCompose(known -> decide(demands, blocking, abandoned));
        return new Attempt(this, guard, call, demands, verdict, abandoned);
    }

    /**
     * Leaves in the list the demands that were asked: the enforced ones, in the verdict's order, and the shadows.
     *
     * @param abandoned null if no limit lets the call wait
     */
    private CompletableFuture<Verdict> decide(
            List<Demand> demands, boolean blocking, @Nullable CompletableFuture<Void> abandoned) {
        List<Claim> claims = List.of();
        boolean shadows = false;
        for (Iterator<Demand> each = demands.iterator(); each.hasNext(); ) {
            Demand demand = each.next();
            if (!demand.resolve()) {
                each.remove();
            } else if (demand.limit.shadow()) {
                shadows = true;
            } else {
                claims = demand.after(claims);
            }
        }
        CompletableFuture<Verdict> verdict = claims.isEmpty()
                ? UNLIMITED
                : abandoned == null
                        ? store.submit(Request.acquire(claims))
                        : waitingRoom.acquire(store, claims, demands, blocking, abandoned);
        return shadows ? verdict.thenCompose(result -> countShadows(demands, result)) : verdict;
    }

    /** Each by itself and after the rest, so that no shadow can make another limit's charge fail. */
    private CompletableFuture<Verdict> countShadows(List<Demand> demands, Verdict verdict) {
        CompletableFuture<?>[] counts = demands.stream()
                .filter(demand -> demand.limit.shadow() && verdict.allowed())
                .map(demand -> store.submit(Request.acquire(demand.after(List.of())))
                        .thenAccept(counted -> demand.stand(counted, 0)))
                .toArray(CompletableFuture<?>[]::new);
        return CompletableFuture.allOf(counts).handle((counted, failure) -> verdict);
    }
}
