package dev.sluice.pipeline;

import dev.sluice.CallRejectedException;
import dev.sluice.CapacityExceededException;
import dev.sluice.RateLimitExceededException;
import dev.sluice.breaker.Breaker;
import dev.sluice.store.Claim;
import dev.sluice.store.Micros;
import dev.sluice.store.Standing;
import dev.sluice.store.Verdict;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * A call on its way in. An adapter waits for {@link #decided} in its own manner, returns to a thread that is fit for
 * application code, and then calls {@link #conclude}.
 */
public final class Attempt {

    private final Guard guard;
    private final Call call;
    private final List<Limit> limits;
    private final List<Claim> claims;
    private final CompletableFuture<Verdict> verdict;

    Attempt(Guard guard, Call call, List<Limit> limits, List<Claim> claims, CompletableFuture<Verdict> verdict) {
        this.guard = guard;
        this.call = call;
        this.limits = limits;
        this.claims = claims;
        this.verdict = verdict;
    }

    public boolean isDecided() {
        return verdict.isDone();
    }

    /** Completes, never exceptionally, once {@link #conclude} has nothing to wait for. */
    public CompletableFuture<Attempt> decided() {
        return verdict.handle((result, failure) -> this);
    }

    /** Waits for the limits if it must, then asks the breaker. To be called once. */
    public Admission conclude() {
        try {
            Refusal refusal = review(verdict.get());
            return refusal != null ? refusal : protect();
        } catch (ExecutionException e) {
            if (e.getCause() instanceof CallRejectedException rejection) {
                return new Refusal(rejection, null);
            }
            throw e.getCause() instanceof RuntimeException cause ? cause : new CompletionException(e.getCause());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return new Refusal(new CapacityExceededException(limits.get(0).name(), "The wait was interrupted."), null);
        }
    }

    private @Nullable Refusal review(Verdict result) {
        List<String> violated = result.allowed() ? List.of() : new ArrayList<>(limits.size());
        long retryAfter = result.retryAfter();
        Limit slowest = null;
        for (int i = 0; i < limits.size(); i++) {
            Standing standing = result.standings().get(i);
            String label = call.caller().report(limits.get(i), claims.get(i).quota(), standing);
            if (!standing.fits()) {
                violated.add(label);
                slowest = slowest == null && standing.retryAfter() == retryAfter ? limits.get(i) : slowest;
            }
        }
        return slowest == null
                ? null
                : new Refusal(
                        new RateLimitExceededException(slowest.name(), Micros.toDuration(retryAfter), violated), null);
    }

    private Admission protect() {
        Protection protection = guard.protection();
        if (protection == null) {
            return Permit.UNWATCHED;
        }
        Breaker.Entry entry = protection.breaker().enter();
        return entry instanceof Breaker.Denied denied
                ? new Refusal(denied.exception(), protection.fallback())
                : new Permit(protection, (Breaker.Ticket) entry);
    }
}
