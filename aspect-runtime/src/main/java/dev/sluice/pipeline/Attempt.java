package dev.sluice.pipeline;

import static java.util.Objects.requireNonNull;

import dev.sluice.CallRejectedException;
import dev.sluice.CapacityExceededException;
import dev.sluice.InvalidCostException;
import dev.sluice.MissingKeyException;
import dev.sluice.RateLimitExceededException;
import dev.sluice.breaker.Breaker;
import dev.sluice.breaker.Ticket;
import dev.sluice.store.Micros;
import dev.sluice.store.Standing;
import dev.sluice.store.Verdict;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A call on its way in. An adapter waits for its decision in its own manner, returns to a thread that is fit for
 * application code, and then calls {@link #conclude}.
 */
public final class Attempt {

    private final Pipeline pipeline;
    private final Guard guard;
    private final Call call;
    private final @Nullable Demand first;
    private final CompletableFuture<Verdict> verdict;
    private final @Nullable CompletableFuture<Void> abandoned;

    /** Whether the limits are only looked at, because the breaker was open. */
    private final boolean onlyPeeks;

    Attempt(
            Pipeline pipeline,
            Guard guard,
            Call call,
            @Nullable Demand first,
            CompletableFuture<Verdict> verdict,
            @Nullable CompletableFuture<Void> abandoned,
            boolean onlyPeeks) {
        this.onlyPeeks = onlyPeeks;
        this.pipeline = pipeline;
        this.guard = guard;
        this.call = call;
        this.first = first;
        this.verdict = verdict;
        this.abandoned = abandoned;
    }

    public boolean isDecided() {
        return verdict.isDone();
    }

    /** Hands the task to the executor once {@link #conclude} has nothing to wait for. */
    public void whenDecided(Executor executor, Runnable task) {
        var unused = verdict.whenCompleteAsync((result, failure) -> task.run(), executor);
    }

    /** Concludes it without blocking: at once if it is decided, else later on the executor. */
    public <T> CompletableFuture<T> concludeOn(Supplier<Executor> executor, Function<Admission, T> then) {
        BiFunction<@Nullable Verdict, @Nullable Throwable, T> step = (result, failure) -> then.apply(conclude());
        return isDecided() ? verdict.handle(step) : verdict.handleAsync(step, executor.get());
    }

    /** The caller gave up. It stops waiting; what it was charged stays charged. */
    public void abandon() {
        if (abandoned != null) {
            abandoned.complete(null);
        }
    }

    /** Waits for the limits if it must, then asks the breaker. To be called once. */
    public Admission conclude() {
        try {
            Verdict result = verdict.get();
            int position = 0;
            boolean open = false;
            for (Demand demand = first; demand != null; demand = demand.next) {
                if (demand.isEnforced()) {
                    demand.stand(result.standings().get(position++));
                }
                open |= demand.isOpen();
            }
            return result.allowed() ? protect(open ? this::settleOpenCharges : null) : overLimit(result.retryAfter());
        } catch (ExecutionException e) {
            if (e.getCause() instanceof CallRejectedException rejection) {
                return refusal(rejection);
            }
            throw e.getCause() instanceof RuntimeException cause ? cause : new CompletionException(e.getCause());
        } catch (InterruptedException e) {
            abandon();
            Thread.currentThread().interrupt();
            return refusal(new CapacityExceededException(guard.limits().get(0).name(), "The wait was interrupted."));
        }
    }

    private Refusal overLimit(long retryAfter) {
        List<String> violated = new ArrayList<>(guard.limits().size());
        Demand slowest = null;
        for (Demand demand = first; demand != null; demand = demand.next) {
            Standing standing = demand.standing();
            if (standing != null) {
                slowest = slowest == null && standing.retryAfter() == retryAfter ? demand : slowest;
                String label = call.caller().report(demand.limit, demand.quota(), standing, demand == slowest);
                if (!standing.fits()) {
                    demand.limit.tally().count(Tally.Fate.REFUSED);
                    violated.add(label);
                }
            }
        }
        Demand cause = requireNonNull(slowest);
        return refusal(
                new RateLimitExceededException(cause.limit.name(), Micros.toDuration(retryAfter), violated),
                cause.key.isEmpty() ? null : cause.key,
                cause.limit.fallback());
    }

    /** @param paid false if the call gets a 503, and so costs nothing */
    private void withinLimits(boolean paid) {
        for (Demand demand = first; demand != null; demand = demand.next) {
            if (paid) {
                demand.confirm(pipeline.store());
            } else if (!onlyPeeks) {
                demand.refund(pipeline.store());
            }
            Standing standing = demand.standing();
            if (standing != null) {
                call.caller().report(demand.limit, demand.quota(), standing, paid);
                demand.limit.tally().count(standing.fits() ? Tally.Fate.ALLOWED : Tally.Fate.SHADOW_REFUSED);
            }
        }
    }

    private Refusal refusal(CallRejectedException rejection) {
        for (Limit limit : guard.limits()) {
            if (limit.name().equals(rejection.name()) || limit.id().equals(rejection.name())) {
                if (rejection instanceof InvalidCostException) {
                    limit.tally().count(Tally.Fate.INVALID_COST);
                    return refusal(rejection, null, null);
                }
                limit.tally()
                        .count(
                                rejection instanceof MissingKeyException
                                        ? Tally.Fate.MISSING_KEY
                                        : Tally.Fate.UNAVAILABLE);
                return refusal(rejection, null, limit.fallback());
            }
        }
        return refusal(rejection, null, null);
    }

    private Refusal refusal(CallRejectedException rejection, @Nullable String key, @Nullable String fallback) {
        pipeline.listener.onRefusal(rejection, key);
        return new Refusal(rejection, fallback);
    }

    private Admission protect(Permit.@Nullable Charges charges) {
        Protection protection = guard.protection();
        if (protection == null) {
            withinLimits(true);
            return charges == null ? Permit.UNWATCHED : new Permit(null, null, charges);
        }
        Breaker.Entry entry =
                onlyPeeks ? protection.breaker().refuse() : protection.breaker().enter();
        if (!(entry instanceof Breaker.Denied denied)) {
            withinLimits(true);
            return new Permit(protection, (Ticket) entry, charges);
        }
        CallRejectedException rejection = denied.exception();
        boolean answered = protection.answered().test(rejection.getClass());
        withinLimits(answered);
        if (answered && charges != null) {
            charges.settle(new Outcome(null, rejection, rejection.status(), true));
        }
        return refusal(rejection, null, protection.fallback());
    }

    private void settleOpenCharges(@Nullable Outcome outcome) {
        Demand.from(first).filter(Demand::isOpen).forEach(open -> open.settle(pipeline.store(), call, outcome));
    }
}
