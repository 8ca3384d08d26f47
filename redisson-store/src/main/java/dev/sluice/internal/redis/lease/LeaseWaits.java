package dev.sluice.internal.redis.lease;

import dev.sluice.internal.store.Balance;
import dev.sluice.internal.store.Charge;
import dev.sluice.internal.store.Micros;
import dev.sluice.internal.store.Scheduler;
import dev.sluice.internal.store.StoreRequest;
import dev.sluice.internal.store.UsageKey;
import dev.sluice.internal.store.Verdict;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/**
 * Keeps leases from refusing a call. A refusal stands only if the key's {@link Ledger}, read in the same request, lists
 * no lease. Otherwise the call waits until the leases are back, and asks again.
 */
final class LeaseWaits {

    private static final long POLL_INTERVAL = 5_000;

    private final Function<StoreRequest, CompletableFuture<Verdict>> redis;
    private final Scheduler scheduler;

    /** Completes when a key's leases are back. All the calls that wait for the key share it. */
    private final Map<UsageKey, CompletableFuture<Void>> recalls = new ConcurrentHashMap<>();

    LeaseWaits(Function<StoreRequest, CompletableFuture<Verdict>> redis, Scheduler scheduler) {
        this.redis = redis;
        this.scheduler = scheduler;
    }

    /** Whether every charge that the verdict refuses might fit if permits came back from leases. */
    static boolean mayBeDueToLeases(StoreRequest request, Verdict verdict) {
        for (int i = 0; !verdict.allowed() && i < request.charges().size(); i++) {
            Balance balance = verdict.balances().get(i);
            if (!balance.fits()
                    && (balance.retryAfter() == Micros.FOREVER
                            || !LeaseTerms.isLeasable(request.charges().get(i).quota()))) {
                return false;
            }
        }
        return !verdict.allowed();
    }

    CompletableFuture<Verdict> decide(StoreRequest request) {
        return decide(request, request.charges().size());
    }

    /** @param waitsLeft one for each charge, since waiting for one key's leases does not stop another's */
    private CompletableFuture<Verdict> decide(StoreRequest request, int waitsLeft) {
        List<Charge> charges = request.charges();
        List<Charge> withLedgers = new ArrayList<>(charges);
        for (Charge charge : charges) {
            if (LeaseTerms.isLeasable(charge.quota())) {
                withLedgers.add(Ledger.leases(charge, 0));
            }
        }
        return redis.apply(request.with(withLedgers)).thenCompose(all -> {
            Verdict verdict = new Verdict(all.allowed(), all.balances().subList(0, charges.size()));
            List<Charge> leased =
                    waitsLeft > 0 && mayBeDueToLeases(request, verdict) ? leasedOut(charges, all) : List.of();
            return leased.isEmpty()
                    ? CompletableFuture.completedFuture(verdict)
                    : CompletableFuture.allOf(leased.stream().map(this::recall).toArray(CompletableFuture<?>[]::new))
                            .thenCompose(back -> decide(request, waitsLeft - 1));
        });
    }

    /** The refused charges, if each has leases out; otherwise none. The verdict ends with the ledgers' balances. */
    private static List<Charge> leasedOut(List<Charge> charges, Verdict verdict) {
        List<Charge> leased = new ArrayList<>();
        int ledger = charges.size();
        for (int i = 0; i < charges.size(); i++) {
            boolean hasLeases = LeaseTerms.isLeasable(charges.get(i).quota())
                    && verdict.balances().get(ledger++).used() > 0;
            if (!verdict.balances().get(i).fits()) {
                if (!hasLeases) {
                    return List.of();
                }
                leased.add(charges.get(i));
            }
        }
        return leased;
    }

    private CompletableFuture<Void> recall(Charge leased) {
        CompletableFuture<Void> back = new CompletableFuture<>();
        CompletableFuture<Void> earlier = recalls.putIfAbsent(leased.usageKey(), back);
        if (earlier != null) {
            return earlier;
        }
        var unused = redis.apply(StoreRequest.adjust(Ledger.recall(leased, 1)));
        poll(leased, scheduler.now() + Ledger.LIFE, back);
        return back;
    }

    private void poll(Charge leased, long deadline, CompletableFuture<Void> back) {
        var unused = redis.apply(StoreRequest.peek(List.of(Ledger.leases(leased, 0))))
                .whenComplete((verdict, failure) -> {
                    if (failure == null && verdict.first().used() > 0 && scheduler.now() - deadline < 0) {
                        scheduler.after(POLL_INTERVAL, () -> poll(leased, deadline, back));
                    } else {
                        recalls.remove(leased.usageKey());
                        back.complete(null);
                    }
                });
    }
}
