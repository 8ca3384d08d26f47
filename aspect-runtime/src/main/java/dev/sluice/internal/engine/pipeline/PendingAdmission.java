package dev.sluice.internal.engine.pipeline;

import static java.util.Objects.requireNonNull;

import dev.sluice.CallRejectedException;
import dev.sluice.CapacityExceededException;
import dev.sluice.InvalidCostException;
import dev.sluice.MissingKeyException;
import dev.sluice.RateLimitExceededException;
import dev.sluice.internal.engine.breaker.CircuitProtection;
import dev.sluice.internal.store.Balance;
import dev.sluice.internal.store.Micros;
import dev.sluice.internal.store.Verdict;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * A call whose verdict the store may not have returned yet. An entry point waits for {@link #decision} in its own way,
 * returns to a thread that may run application code, and then calls {@link #conclude} once.
 */
public final class PendingAdmission {

    private final Guard<?> guard;
    private final @Nullable LimitCheck<?> first;
    private final CompletableFuture<Verdict> verdict;
    private final @Nullable CompletableFuture<Void> abandoned;

    /** Whether the limits are only read and not charged, because the breaker was open. */
    private final boolean onlyPeeks;

    /** Once set, the permit is responsible for the slots. */
    private volatile boolean concluded;

    PendingAdmission(
            Guard<?> guard,
            @Nullable LimitCheck<?> first,
            CompletableFuture<Verdict> verdict,
            @Nullable CompletableFuture<Void> abandoned,
            boolean onlyPeeks) {
        this.guard = guard;
        this.first = first;
        this.verdict = verdict;
        this.abandoned = abandoned;
        this.onlyPeeks = onlyPeeks;
    }

    public boolean isDecided() {
        return verdict.isDone();
    }

    /** Completes, on the store's thread or a timer's, once {@link #conclude} has nothing to wait for. */
    public CompletableFuture<?> decision() {
        return verdict;
    }

    /**
     * Gives the call up, unless it has been concluded. Stops its wait and frees any slots that it got. Charges already
     * made are not refunded.
     */
    public void abandon() {
        if (concluded) {
            return;
        }
        if (abandoned != null) {
            abandoned.complete(null);
        }
        var unused = verdict.thenAccept(result -> {
            result.releaseSlots();
            LimitCheck.from(first).forEach(LimitCheck::releaseSlots);
        });
    }

    /** Blocks until the limits are decided, then asks the breaker. */
    public Admission conclude() {
        try {
            Verdict result = verdict.get();
            concluded = true;
            int position = 0;
            for (LimitCheck<?> check = first; check != null; check = check.next) {
                if (check.isEnforced()) {
                    check.setBalance(result.balances().get(position++));
                }
            }
            return result.allowed() ? withinLimits() : overLimit(result.retryAfter());
        } catch (ExecutionException e) {
            if (e.getCause() instanceof CallRejectedException rejection) {
                return undecided(rejection);
            }
            throw e.getCause() instanceof RuntimeException cause ? cause : new CompletionException(e.getCause());
        } catch (InterruptedException e) {
            abandon();
            Thread.currentThread().interrupt();
            return undecided(new CapacityExceededException(guard.limits().get(0).name(), "The wait was interrupted."));
        }
    }

    private Admission withinLimits() {
        CircuitProtection protection = guard.protection();
        Permit permit = new Permit(protection, first);
        CallRejectedException rejection =
                protection == null ? null : onlyPeeks ? protection.breaker().refuse() : protection.enter(permit::hold);
        boolean counts = rejection == null
                || requireNonNull(protection).fallbackHandles().test(rejection.getClass());
        for (LimitCheck<?> check = first; check != null; check = check.next) {
            if (counts) {
                check.accept(permit);
            } else if (!onlyPeeks) {
                check.cancel();
            }
            Balance balance = check.balance();
            if (balance != null) {
                check.limit
                        .counters()
                        .count(balance.fits() ? LimitCounters.Result.ALLOWED : LimitCounters.Result.SHADOW_REFUSED);
            }
        }
        if (rejection == null) {
            return permit;
        }

        return new Refusal(
                rejection,
                null,
                requireNonNull(protection).fallback(),
                permit.limits(),
                permit.needsOutcome() ? permit : null);
    }

    private Refusal overLimit(long retryAfter) {
        List<String> violated = List.of();
        LimitCheck<?> slowest = null;
        for (LimitCheck<?> check = first; check != null; check = check.next) {
            Balance balance = check.balance();
            if (balance != null && !balance.fits()) {
                slowest = slowest == null && balance.retryAfter() == retryAfter ? check : slowest;
                check.limit.counters().count(LimitCounters.Result.REFUSED);
                violated = Pipeline.append(violated, check.limit.label());
            }
        }
        LimitCheck<?> cause = requireNonNull(slowest);
        return new Refusal(
                new RateLimitExceededException(cause.limit.name(), Micros.toDuration(retryAfter), violated),
                cause.key.isEmpty() ? null : cause.key,
                cause.limit.fallback(),
                LimitCheck.statuses(first));
    }

    /** Refuses a call that has no valid key or cost, or that got no verdict from the store. */
    private Refusal undecided(CallRejectedException rejection) {
        for (Limit<?> limit : guard.limits()) {
            if (limit.name().equals(rejection.name()) || limit.id().equals(rejection.name())) {
                boolean invalid = rejection instanceof InvalidCostException;
                limit.counters()
                        .count(
                                invalid
                                        ? LimitCounters.Result.INVALID_COST
                                        : rejection instanceof MissingKeyException
                                                ? LimitCounters.Result.MISSING_KEY
                                                : LimitCounters.Result.UNAVAILABLE);
                return new Refusal(rejection, null, invalid ? null : limit.fallback(), List.of());
            }
        }
        return new Refusal(rejection, null, null, List.of());
    }
}
