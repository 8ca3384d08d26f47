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
import dev.sluice.internal.entry.Invocation;
import dev.sluice.internal.entry.context.ThreadContext;
import dev.sluice.internal.entry.http.HttpSettlement;
import dev.sluice.internal.entry.http.Outcomes;
import dev.sluice.internal.store.Micros;
import dev.sluice.internal.store.Scheduler;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * One call of a method that returns a stage. The stage's completion, the timeout and the caller's cancellation race on
 * different threads; the first to set the atomic flag in {@code watch} ends the call. A timeout does not cancel the
 * stage, since other code may share it and cancelling would not stop its work.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Every path completes the result future.
record FutureCall(
        Invocation invocation, RequestView request, CallAdmitter admitter, CompletableFuture<@Nullable Object> result) {

    void runStep(Runnable step) {
        try {
            step.run();
        } catch (RuntimeException | Error e) {
            result.completeExceptionally(e);
        }
    }

    void admit(PendingAdmission pending) {
        if (result.isDone()) {
            pending.abandon();
            return;
        }
        Admission admission = admitter.conclude(pending, request);
        if (admission instanceof Permit permit && result.isDone()) {
            // The caller gave up meanwhile, which may have freed the call's slots.
            permit.cancel();
        } else if (admission instanceof Refusal refusal) {
            relay(() -> invocation.fallBack(refusal.fallback(), refusal.exception()));
        } else if (admission instanceof Permit permit && permit.needsOutcome()) {
            try {
                watch(permit);
            } catch (RuntimeException e) {
                permit.cancel();
                throw e;
            }
        } else {
            relay(invocation::proceed);
        }
    }

    private void watch(Permit permit) {
        Settlement settlement = HttpSettlement.start(permit, request, invocation.role(request));
        AtomicBoolean over = new AtomicBoolean();
        Scheduler.Task timer = permit.timeout()
                .map(timeout -> startTimer(timeout, permit, settlement, over))
                .orElse(() -> {});
        Runnable workEnded = permit.deferRelease();
        CompletionStage<?> call = stage(invocation::proceed);
        ThreadContext context =
                permit.hasFallback() && !call.toCompletableFuture().isDone()
                        ? admitter.threads().context()
                        : ThreadContext.NONE;
        call.whenComplete((value, failure) -> {
            workEnded.run();
            timer.cancel();
            if (over.getAndSet(true)) {
                return;
            }
            Throwable exception = failure == null ? null : Throwables.futureCause(failure);
            if (exception instanceof CancellationException) {
                permit.cancel();
                complete(null, exception);
            } else {
                context.run(() -> end(settlement, value, exception));
            }
        });
        if (!over.get()) {
            result.whenComplete((value, failure) -> {
                if (!over.getAndSet(true)) {
                    permit.cancel();
                    passOnCancellation(call);
                }
            });
        }
    }

    /** Hands the timeout to a worker, since a fallback must not hold up the single timer thread. */
    private Scheduler.Task startTimer(Duration timeout, Permit permit, Settlement settlement, AtomicBoolean over) {
        Executor workers = admitter.threads().workersInContext();
        return Scheduler.SYSTEM.after(Micros.of(timeout), () -> {
            if (!over.getAndSet(true)) {
                workers.execute(() -> end(settlement, null, permit.timedOut()));
            }
        });
    }

    private void end(Settlement settlement, @Nullable Object value, @Nullable Throwable exception) {
        runStep(() -> {
            Outcome outcome = exception == null ? invocation.outcome(value, request) : Outcomes.ofException(exception);
            FallbackCall failure = settlement.returned(outcome, invocation);
            if (failure != null) {
                relay(() -> invocation.fallBack(failure.fallback(), failure.exception()));
            } else {
                complete(value, exception);
            }
        });
    }

    private void relay(Invocation.Step step) {
        CompletionStage<?> from = stage(step);
        // Not whenComplete, which wraps a failure in an exception with a costly stack trace. The value is unused.
        from.handle((value, failure) -> {
            complete(value, failure);
            return result;
        });
        if (!result.isDone()) {
            result.whenComplete((value, failure) -> passOnCancellation(from));
        }
    }

    private void complete(@Nullable Object value, @Nullable Throwable exception) {
        if (exception == null) {
            result.complete(value);
        } else {
            result.completeExceptionally(Throwables.futureCause(exception));
        }
    }

    /** Goes through {@code toCompletableFuture}, since a minimal stage throws on cancel; its copy does not. */
    private void passOnCancellation(CompletionStage<?> call) {
        if (result.isCancelled()) {
            call.toCompletableFuture().cancel(true);
        }
    }

    private static CompletionStage<?> stage(Invocation.Step step) {
        try {
            return step.run() instanceof CompletionStage<?> stage ? stage : CompletableFuture.completedFuture(null);
        } catch (Throwable e) {
            return CompletableFuture.failedFuture(e);
        }
    }
}
