package dev.sluice.aop;

import dev.sluice.http.Outcomes;
import dev.sluice.pipeline.Admission;
import dev.sluice.pipeline.Attempt;
import dev.sluice.pipeline.Caller;
import dev.sluice.pipeline.Failure;
import dev.sluice.pipeline.Outcome;
import dev.sluice.pipeline.Permit;
import dev.sluice.pipeline.Pipeline;
import dev.sluice.pipeline.Refusal;
import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;

/** For methods that have their result when they return. The decision is awaited on the calling thread. */
public final class BlockingFlow implements Flow {

    private final Pipeline pipeline;
    private final Threads threads;

    public BlockingFlow(Pipeline pipeline, Threads threads) {
        this.pipeline = pipeline;
        this.threads = threads;
    }

    @Override
    public boolean handles(Method method) {
        return true;
    }

    @Override
    public @Nullable Object run(Invocation invocation) throws Throwable {
        Caller caller = threads.requests().current();
        Attempt attempt = pipeline.begin(invocation.guard(), invocation.by(caller), true);
        Admission admission = threads.await(attempt, invocation);
        if (admission instanceof Refusal refusal) {
            return invocation.fallBack(refusal.fallback(), refusal.exception());
        }
        Permit permit = (Permit) admission;
        if (!permit.isWatched()) {
            return invocation.proceed();
        }
        Outcome outcome;
        try {
            outcome = invocation.outcome(invocation.proceed(), caller);
        } catch (Throwable e) {
            outcome = Outcomes.ofException(e);
        }
        Failure failure = permit.settle(outcome);
        if (failure != null && invocation.canAnswer(failure)) {
            return invocation.fallBack(failure.fallback(), failure.exception());
        }
        if (outcome.exception() != null) {
            throw outcome.exception();
        }
        return outcome.result();
    }
}
