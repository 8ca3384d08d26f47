package dev.sluice.redis;

import dev.sluice.CapacityExceededException;
import dev.sluice.store.Account;
import dev.sluice.store.Claim;
import dev.sluice.store.Quota.OnStoreFailure;
import dev.sluice.store.Receipt;
import dev.sluice.store.Request;
import dev.sluice.store.Standing;
import dev.sluice.store.Store;
import dev.sluice.store.Verdict;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntSupplier;
import java.util.function.Predicate;

/** Decides in Redis's place while Redis is away. What it charges is never written back. */
final class Standby implements Store {

    private static final int MAX_OWED = 50_000;

    private final Map<Account, Claim> owed = new ConcurrentHashMap<>();
    private final Set<Account> repaying = ConcurrentHashMap.newKeySet();
    private final Store local;
    private final RefusalMemory memory;
    private final IntSupplier instances;

    Standby(Store local, RefusalMemory memory, IntSupplier instances) {
        this.local = local;
        this.memory = memory;
        this.instances = instances;
    }

    @Override
    public CompletableFuture<Verdict> submit(Request request) {
        if (request.kind() == Request.Kind.ACQUIRE) {
            boolean enforced = request.claims().stream().anyMatch(claim -> policy(claim) != OnStoreFailure.ALLOW);
            Verdict refusal = enforced ? memory.recallLastKnown(request) : null;
            if (refusal != null) {
                return CompletableFuture.completedFuture(refusal);
            }
            for (Claim claim : request.claims()) {
                if (policy(claim) == OnStoreFailure.DENY) {
                    return CompletableFuture.failedFuture(
                            new CapacityExceededException(claim.quota().name(), "The rate limit cannot be checked."));
                }
            }
        } else if (request.kind() == Request.Kind.RESET) {
            return reset(request.claims().get(0));
        }
        List<Claim> shares = request.claims().stream().map(this::share).toList();
        // What Redis charged cannot be given back here.
        boolean foreign =
                request.kind() == Request.Kind.REFUND && !request.receipt().local();
        return local.submit(foreign ? Request.peek(shares) : request.with(shares))
                .thenApply(Standby::markedLocal);
    }

    @Override
    public void clear() {
        local.clear();
        memory.clear();
    }

    /** Clears this instance's share now, and Redis's when that returns. A sign-in that resets must not fail meanwhile. */
    private CompletableFuture<Verdict> reset(Claim claim) {
        if (owed.size() >= MAX_OWED) {
            return CompletableFuture.failedFuture(
                    new CapacityExceededException(claim.quota().name(), "Too many resets are waiting for Redis."));
        }
        if (!repaying.contains(claim.account())) {
            owed.put(claim.account(), claim);
        }
        memory.forget(claim.account());
        return local.submit(Request.reset(share(claim)));
    }

    /** Sends the resets that Redis missed, each only once more: one that Redis rejects would cause outages for ever. */
    void repay(Store redis, Predicate<Account> reachable) {
        owed.forEach((account, claim) -> {
            if (reachable.test(account)) {
                repaying.add(account);
                owed.remove(account);
                var unused =
                        redis.submit(Request.reset(claim)).whenComplete((verdict, failure) -> repaying.remove(account));
            }
        });
    }

    private Claim share(Claim claim) {
        return policy(claim) == OnStoreFailure.ALLOW
                ? new Claim(claim.quota(), claim.account(), 0, claim.patience())
                : new Claim(
                        claim.quota().share(instances.getAsInt(), claim.cost()),
                        claim.account(),
                        claim.cost(),
                        claim.patience());
    }

    private static OnStoreFailure policy(Claim claim) {
        return claim.quota().extras().onStoreFailure();
    }

    private static Verdict markedLocal(Verdict verdict) {
        List<Standing> standings = new ArrayList<>();
        for (Standing standing : verdict.standings()) {
            Receipt receipt =
                    new Receipt(standing.receipt().at(), standing.receipt().mark(), true);
            standings.add(new Standing(
                    standing.remaining(), standing.reset(), standing.retryAfter(), standing.turn(), receipt));
        }
        return new Verdict(verdict.allowed(), standings);
    }
}
