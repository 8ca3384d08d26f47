package dev.sluice.aop;

import dev.sluice.pipeline.Attempt;
import dev.sluice.pipeline.Caller;
import dev.sluice.pipeline.Pipeline;
import java.lang.reflect.Method;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** For methods that return a {@code CompletionStage}. Only a request's or an {@code @Async} thread awaits the decision. */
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
        CompletableFuture<@Nullable Object> result = invocation.newFuture();
        Caller caller = threads.caller();
        boolean blocking = threads.mayHoldFor(invocation, caller);
        StageCall call = new StageCall(invocation, caller, threads, result);
        call.attempt(() -> {
            Attempt attempt = pipeline.begin(invocation.guard(), invocation.by(caller), blocking);
            if (blocking || attempt.isDecided()) {
                call.admit(attempt);
            } else {
                result.whenComplete((value, failure) -> attempt.abandon());
                attempt.whenDecided(threads.workersInContext(), () -> call.attempt(() -> call.admit(attempt)));
            }
        });
        return result;
    }
}
