package dev.sluice.internal.entry.method;

import dev.sluice.internal.config.expression.RequestView;
import dev.sluice.internal.engine.Outcome;
import dev.sluice.internal.engine.Throwables;
import dev.sluice.internal.engine.pipeline.Admission;
import dev.sluice.internal.engine.pipeline.FallbackCall;
import dev.sluice.internal.engine.pipeline.PendingAdmission;
import dev.sluice.internal.engine.pipeline.Permit;
import dev.sluice.internal.engine.pipeline.Refusal;
import dev.sluice.internal.engine.pipeline.Settlement;
import dev.sluice.internal.entry.CallAdmitter;
import dev.sluice.internal.entry.http.HttpSettlement;
import dev.sluice.internal.entry.http.Outcomes;
import java.lang.reflect.Method;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** Runs methods that return their result directly. The calling thread waits for the decision. */
public record BlockingCallRunner(CallAdmitter admitter) implements CallRunner {

    @Override
    public boolean handles(Method method) {
        return true;
    }

    @Override
    public @Nullable Object run(MethodCall invocation) throws Throwable {
        RequestView request = admitter.threads().request();
        PendingAdmission pending = admitter.pipeline().begin(invocation.guard(), invocation.toCall(request), true);
        Admission admission = admitter.await(pending, request, invocation);
        if (admission instanceof Refusal refusal) {
            return invocation.fallBack(refusal.fallback(), refusal.exception());
        }
        Permit permit = (Permit) admission;
        if (!permit.needsOutcome()) {
            return invocation.proceedNow();
        }
        Settlement settlement = HttpSettlement.start(permit, request, invocation.role(request));
        Outcome outcome;
        try {
            Object result = invocation.proceedNow();
            if (invocation.mayReturnStage() && result instanceof CompletionStage<?> later) {
                watch(later, permit, settlement);
                return result;
            }
            outcome = invocation.outcome(result, request);
        } catch (Throwable e) {
            outcome = Outcomes.ofException(e);
        }
        FallbackCall failure = settlement.returned(outcome, invocation);
        if (failure != null) {
            return invocation.fallBack(failure.fallback(), failure.exception());
        }
        if (outcome.exception() != null) {
            throw outcome.exception();
        }
        return outcome.result();
    }

    /** Settles the permit when the future completes. It cannot be replaced, so it gets no timeout or fallback. */
    private static void watch(CompletionStage<?> later, Permit permit, Settlement settlement) {
        var unused = later.whenComplete((value, exception) -> {
            if (exception instanceof CancellationException) {
                permit.cancel();
            } else {
                Outcome outcome = exception == null
                        ? Outcomes.ofResult(value, 200)
                        : Outcomes.ofException(Throwables.futureCause(exception));
                settlement.returned(outcome, failure -> false);
            }
        });
    }
}
