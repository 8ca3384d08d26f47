package dev.sluice.internal.engine.pipeline;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.CallRejectedException;
import dev.sluice.CircuitOpenException;
import dev.sluice.InvalidCostException;
import dev.sluice.MissingKeyException;
import dev.sluice.SluiceListener;
import dev.sluice.internal.engine.breaker.CircuitProtection;
import dev.sluice.internal.engine.waiting.WaitQueues;
import dev.sluice.internal.engine.waiting.WaitingCapacity;
import dev.sluice.internal.store.Balance;
import dev.sluice.internal.store.Charge;
import dev.sluice.internal.store.ConcurrencyStore;
import dev.sluice.internal.store.KeyBlockingStore;
import dev.sluice.internal.store.Micros;
import dev.sluice.internal.store.Quota;
import dev.sluice.internal.store.Scheduler;
import dev.sluice.internal.store.SlotRetryStore;
import dev.sluice.internal.store.Store;
import dev.sluice.internal.store.StoreRequest;
import dev.sluice.internal.store.UsageKey;
import dev.sluice.internal.store.Verdict;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Starts the admission of every call: evaluates its limits and sends their charges to the store. */
public final class Pipeline {

    private static final CompletableFuture<Verdict> UNLIMITED =
            CompletableFuture.completedFuture(new Verdict(true, List.of()));

    /** How long a call waits for its tier and its billing date before it goes on without them. */
    private static final long LOOKUP_DEADLINE = Micros.SECOND;

    private final KeyBlockingStore blocks;
    private final Store store;
    private final Thresholds thresholds;
    private final Scheduler scheduler;
    private final WaitQueues waitQueues;
    private final WaitingCapacity blockingCapacity;
    private final WaitingCapacity nonBlockingCapacity;

    public Pipeline(
            Store store,
            Scheduler scheduler,
            WaitingCapacity blockingCapacity,
            WaitingCapacity nonBlockingCapacity,
            SluiceListener listener,
            Executor workers) {
        this.thresholds = new Thresholds(store, scheduler, listener, workers);
        this.blocks = new KeyBlockingStore(store);
        this.store = new SlotRetryStore(new ConcurrencyStore(blocks), scheduler);
        this.scheduler = scheduler;
        this.waitQueues = new WaitQueues(this.store, scheduler);
        this.blockingCapacity = blockingCapacity;
        this.nonBlockingCapacity = nonBlockingCapacity;
    }

    public Store store() {
        return store;
    }

    public Thresholds thresholds() {
        return thresholds;
    }

    /** Makes a provisional charge final. */
    void confirm(Charge charge) {
        blocks.confirm(charge);
    }

    /**
     * Decides a call that has one limit and holds nothing, if the store can do so from memory. Otherwise it returns null
     * and the caller must {@link #begin}. The steps that this leaves out would take twice as long as the decision.
     */
    public @Nullable Balance decideAtOnce(Limit<?> limit, Quota quota, String key, long cost) {
        if (cost <= 0 || limit.maxWait() > 0 || limit.shadow() || !quota.isPlain()) {
            return null;
        }
        Balance balance = blocks.store().acquireAtOnce(quota, UsageKey.of(quota, key), cost);
        if (balance != null) {
            limit.counters().count(balance.fits() ? LimitCounters.Result.ALLOWED : LimitCounters.Result.REFUSED);
        }
        return balance;
    }

    /**
     * Evaluates the call's expressions on this thread, and submits its charges to the store.
     *
     * @param blocking whether a thread will be blocked while the admission is pending
     */
    public <C> PendingAdmission begin(Guard<C> guard, C call, boolean blocking) {
        LimitCheck<C> first = null;
        LimitCheck<C> last = null;
        boolean mayWait = false;
        CompletableFuture<?> lookups = UNLIMITED;
        // Indexed loops, here and elsewhere on this path: the JIT cannot optimise away an immutable list's iterator.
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
            LimitCheck<C> check = new LimitCheck<>(limit, requireNonNullElse(key, ""), cost, call, this);
            if (last == null) {
                first = check;
            } else {
                last.next = check;
            }
            last = check;
            mayWait |= limit.maxWait() > 0 && !limit.shadow();
            CompletableFuture<?> pending = check.lookups();
            if (pending != null) {
                lookups = CompletableFuture.allOf(lookups, withDeadline(check, pending));
            }
        }
        CompletableFuture<Void> abandoned = mayWait ? new CompletableFuture<>() : null;
        LimitCheck<C> checks = first;
        CircuitProtection protection = guard.protection();
        // Don't charge a call that the open breaker will refuse: until the refund, other calls could be refused.
        boolean onlyPeeks = first != null
                && protection != null
                && protection.breaker().isOpen()
                && !protection.fallbackHandles().test(CircuitOpenException.class);
        CompletableFuture<Verdict> verdict = lookups == UNLIMITED
                ? decide(guard, checks, onlyPeeks, blocking, abandoned)
                : lookups.thenCompose(known -> decide(guard, checks, onlyPeeks, blocking, abandoned));
        return new PendingAdmission(guard, checks, verdict, abandoned, onlyPeeks);
    }

    private static PendingAdmission rejected(Guard<?> guard, CallRejectedException rejection) {
        return new PendingAdmission(guard, null, CompletableFuture.failedFuture(rejection), null, false);
    }

    private CompletableFuture<?> withDeadline(LimitCheck<?> check, CompletableFuture<?> lookups) {
        Scheduler.Task deadline = scheduler.after(LOOKUP_DEADLINE, check::giveUpOnLookups);
        return lookups.whenComplete((known, failure) -> deadline.cancel());
    }

    /** @param abandoned null if no limit lets the call wait */
    private CompletableFuture<Verdict> decide(
            Guard<?> guard,
            @Nullable LimitCheck<?> first,
            boolean onlyPeeks,
            boolean blocking,
            @Nullable CompletableFuture<Void> abandoned) {
        List<Charge> charges = List.of();

        boolean shadows = false;
        boolean mayBeRefusedLater = guard.mayRefuseAfterCharging();
        for (LimitCheck<?> check = first; check != null; check = check.next) {
            check.resolve(mayBeRefusedLater);
            charges = check.isEnforced() ? append(charges, check.charge()) : charges;
            shadows |= check.isShadow();
        }
        CompletableFuture<Verdict> verdict;
        if (charges.isEmpty()) {
            verdict = UNLIMITED;
        } else if (onlyPeeks) {
            verdict = store.submit(StoreRequest.peek(charges));
        } else if (abandoned == null) {
            verdict = store.submit(StoreRequest.acquire(charges));
        } else {
            verdict = waitQueues.acquire(
                    charges,
                    blocking ? blockingCapacity : nonBlockingCapacity,
                    abandoned,
                    micros -> LimitCheck.from(first).forEach(check -> check.countWait(micros)));
        }
        return shadows && !onlyPeeks ? verdict.thenCompose(result -> chargeShadows(first, result)) : verdict;
    }

    /** Charges each shadow limit separately, after the enforced limits, so that it cannot make another charge fail. It
     * waits for no lease, since it must not delay the call. */
    private CompletableFuture<Verdict> chargeShadows(@Nullable LimitCheck<?> first, Verdict verdict) {
        CompletableFuture<?>[] counts = LimitCheck.from(first)
                .filter(check -> check.isShadow() && verdict.allowed())
                .map(check -> store.submit(
                                StoreRequest.acquire(List.of(check.charge())).withoutLeases())
                        .thenAccept(counted -> check.setBalance(counted.first())))
                .toArray(CompletableFuture<?>[]::new);
        return CompletableFuture.allOf(counts).handle((counted, failure) -> verdict);
    }

    /** Avoids allocating an {@code ArrayList} for the usual call, which has one limit. */
    static <T> List<T> append(List<T> earlier, T next) {
        if (earlier.isEmpty()) {
            return List.of(next);
        }
        List<T> all = earlier.size() > 1 ? earlier : new ArrayList<>(earlier);
        all.add(next);
        return all;
    }
}
