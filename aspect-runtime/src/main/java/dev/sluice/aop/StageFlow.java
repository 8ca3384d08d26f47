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
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** For methods that return a {@code CompletionStage}. Outside a servlet request, no thread waits for the decision. */
public final class StageFlow implements Flow {

    private final Pipeline pipeline;
    private final Threads threads;

    public StageFlow(Pipeline pipeline, Threads threads) {
        this.pipeline = pipeline;
        this.threads = threads;
    }

    @Override
    public boolean handles(Method method) {
        return method.getReturnType() == CompletionStage.class || method.getReturnType() == CompletableFuture.class;
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // Every path ends in the result.
    public Object run(Invocation invocation) {
        CompletableFuture<@Nullable Object> result = new CompletableFuture<>();
        Caller caller = threads.requests().current();
        boolean blocking = caller != Caller.NOBODY;
        attempt(result, () -> {
            Attempt attempt = pipeline.begin(invocation.guard(), invocation.by(caller), blocking);
            Runnable rest = () -> attempt(result, () -> admit(attempt, invocation, caller, result));
            if (blocking || attempt.isDecided()) {
                rest.run();
            } else {
                result.whenComplete((value, failure) -> attempt.abandon());
                attempt.whenDecided(threads.workers(), rest);
            }
        });
        return result;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Every path ends in the result.
    private void admit(
            Attempt attempt, Invocation invocation, Caller caller, CompletableFuture<@Nullable Object> result) {
        if (result.isCancelled()) {
            return;
        }
        Admission admission = attempt.conclude();
        if (admission instanceof Refusal refusal) {
            relay(stage(() -> invocation.fallBack(refusal.fallback(), refusal.exception())), result);
            return;
        }
        Permit permit = (Permit) admission;
        CompletableFuture<Outcome> ending = new CompletableFuture<>();
        permit.timeout().ifPresent(timeout -> ending.orTimeout(timeout.toNanos(), TimeUnit.NANOSECONDS));
        CompletionStage<?> call = stage(invocation::proceedLater);
        call.whenComplete((value, failure) -> ending.complete(
                failure == null
                        ? invocation.outcome(value, caller)
                        : Outcomes.ofException(Outcome.unwrapped(failure))));
        if (ending.isDone() && !ending.isCompletedExceptionally()) {
            end(ending.join(), permit, call, invocation, result);
            return;
        }
        result.whenComplete((value, failure) -> {
            permit.cancel();
            cancel(call);
        });
        ending.whenComplete((outcome, late) -> {
            if (late == null) {
                attempt(result, () -> end(outcome, permit, call, invocation, result));
            } else {
                // This is the JDK's one timer thread, which is no place for a fallback.
                threads.workers()
                        .execute(() -> attempt(
                                result,
                                () -> end(Outcomes.ofException(permit.timedOut()), permit, call, invocation, result)));
            }
        });
    }

    private static void end(
            Outcome outcome,
            Permit permit,
            CompletionStage<?> call,
            Invocation invocation,
            CompletableFuture<@Nullable Object> result) {
        Failure failure = permit.settle(outcome);
        cancel(call);
        if (failure != null && invocation.canAnswer(failure)) {
            relay(stage(() -> invocation.fallBack(failure.fallback(), failure.exception())), result);
        } else if (outcome.exception() != null) {
            result.completeExceptionally(outcome.exception());
        } else {
            result.complete(outcome.result());
        }
    }

    /** A minimal stage cannot be cancelled, but its copy can, harmlessly. */
    private static void cancel(CompletionStage<?> call) {
        call.toCompletableFuture().cancel(true);
    }

    private static CompletionStage<?> stage(Invocation.Step step) {
        try {
            return step.run() instanceof CompletionStage<?> stage ? stage : CompletableFuture.completedFuture(null);
        } catch (Throwable e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    private static void relay(CompletionStage<?> from, CompletableFuture<@Nullable Object> to) {
        from.handle((value, failure) ->
                failure == null ? to.complete(value) : to.completeExceptionally(Outcome.unwrapped(failure)));
    }

    private static void attempt(CompletableFuture<?> result, Runnable step) {
        try {
            step.run();
        } catch (RuntimeException | Error e) {
            result.completeExceptionally(e);
        }
    }
}
