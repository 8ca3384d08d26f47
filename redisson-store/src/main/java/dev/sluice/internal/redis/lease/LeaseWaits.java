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
    private final KnownRefusals refusals;
    private final LeasedLimits limits;
    private final Scheduler scheduler;

    /** Completes when a key's leases are back. All the calls that wait for the key share it. */
    private final Map<UsageKey, CompletableFuture<Void>> recalls = new ConcurrentHashMap<>();

    LeaseWaits(
            Function<StoreRequest, CompletableFuture<Verdict>> redis,
            KnownRefusals refusals,
            LeasedLimits limits,
            Scheduler scheduler) {
        this.redis = redis;
        this.refusals = refusals;
        this.limits = limits;
        this.scheduler = scheduler;
    }

    /** Decides an acquisition or a peek. It reads the ledgers at once if a refusal is likely, and else after one. */
    CompletableFuture<Verdict> decide(StoreRequest request) {
        boolean mayHaveLeases = false;
        for (int i = 0; i < request.charges().size(); i++) {
            Charge charge = request.charges().get(i);
            if (limits.mayHaveLeases(charge)) {
                if (refusals.isNearLimit(charge.usageKey())) {
                    return decideWithLedgers(request);
                }
                mayHaveLeases = true;
            }
        }
        CompletableFuture<Verdict> answer = redis.apply(request);
        return !mayHaveLeases || !request.mayLease()
                ? answer
                : answer.thenCompose(
                        verdict -> mayBeDueToLeases(request, verdict) ? decideWithLedgers(request) : answer);
    }

    /** Whether every charge that the verdict refuses might fit if permits came back from leases. */
    boolean mayBeDueToLeases(StoreRequest request, Verdict verdict) {
        for (int i = 0; !verdict.allowed() && i < request.charges().size(); i++) {
            Balance balance = verdict.balances().get(i);
            if (!balance.fits()
                    && (balance.retryAfter() == Micros.FOREVER
                            || !limits.mayHaveLeases(request.charges().get(i)))) {
                return false;
            }
        }
        return !verdict.allowed();
    }

    CompletableFuture<Verdict> decideWithLedgers(StoreRequest request) {
        return decideWithLedgers(request, request.mayLease() ? request.charges().size() : 0);
    }

    /**
     * Applies a reset or a negative adjustment once no lease is out. Before that it would free leased permits, and the
     * calls that then spent them would count for nothing.
     */
    CompletableFuture<Verdict> free(StoreRequest request) {
        Charge charge = request.charges().get(0);
        if (!limits.mayHaveLeases(charge)) {
            return redis.apply(request);
        }
        return redis.apply(request.unlessLeased(Ledger.read(charge)))
                .thenCompose(verdict -> verdict.allowed()
                        ? CompletableFuture.completedFuture(new Verdict(true, List.of(verdict.first())))
                        : recall(charge).thenCompose(back -> redis.apply(request)));
    }

    /** @param waitsLeft one for each charge, since waiting for one key's leases does not stop another's */
    private CompletableFuture<Verdict> decideWithLedgers(StoreRequest request, int waitsLeft) {
        List<Charge> charges = request.charges();
        List<Charge> withLedgers = new ArrayList<>(charges);
        charges.stream().filter(limits::mayHaveLeases).map(Ledger::read).forEach(withLedgers::add);
        return redis.apply(request.with(withLedgers)).thenCompose(all -> {
            Verdict verdict = new Verdict(all.allowed(), all.balances().subList(0, charges.size()));
            List<Charge> leased =
                    waitsLeft > 0 && mayBeDueToLeases(request, verdict) ? leasedOut(withLedgers, all) : List.of();
            return leased.isEmpty()
                    ? CompletableFuture.completedFuture(verdict)
                    : CompletableFuture.allOf(leased.stream().map(this::recall).toArray(CompletableFuture<?>[]::new))
                            .thenCompose(back -> decideWithLedgers(request, waitsLeft - 1));
        });
    }

    /** The refused charges, if the ledger of each lists a lease; otherwise none. */
    private static List<Charge> leasedOut(List<Charge> withLedgers, Verdict verdict) {
        List<Charge> leased = new ArrayList<>();
        for (int i = 0; i < withLedgers.size(); i++) {
            if (!verdict.balances().get(i).fits()) {
                int ledger = withLedgers.indexOf(Ledger.read(withLedgers.get(i)));
                if (ledger < 0 || verdict.balances().get(ledger).used() == 0) {
                    return List.of();
                }
                leased.add(withLedgers.get(i));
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
        var unused = redis.apply(StoreRequest.adjust(Ledger.recall(leased)));
        poll(leased, scheduler.now() + Ledger.LIFE, back);
        return back;
    }

    private void poll(Charge leased, long deadline, CompletableFuture<Void> back) {
        var unused = redis.apply(StoreRequest.peek(List.of(Ledger.read(leased))))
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
