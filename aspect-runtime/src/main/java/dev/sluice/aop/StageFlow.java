package dev.sluice.aop;

import dev.sluice.expression.Caller;
import dev.sluice.pipeline.Attempt;
import java.lang.reflect.Method;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** For methods that return a {@code CompletionStage}. Only a request's or an {@code @Async} thread awaits the decision. */
public record StageFlow(CallAdmitter admitter) implements Flow {

    @Override
    public boolean handles(Method method) {
        return method.getReturnType() == CompletionStage.class || method.getReturnType() == CompletableFuture.class;
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // Every path ends in the result.
    public Object run(MethodCall invocation) {
        CompletableFuture<@Nullable Object> result = invocation.newFuture();
        Caller caller = admitter.threads().caller();
        boolean blocking = invocation.mayBlock(caller);
        StageCall call = new StageCall(invocation, caller, admitter, result);
        call.attempt(() -> {
            Attempt attempt = admitter.pipeline().begin(invocation.guard(), invocation.by(caller), blocking);
            if (blocking || attempt.isDecided()) {
                call.admit(attempt);
            } else {
                result.whenComplete((value, failure) -> attempt.abandon());
                attempt.decision()
                        .whenCompleteAsync(
                                (done, failure) -> call.attempt(() -> call.admit(attempt)),
                                admitter.threads().workersInContext());
            }
        });
        return result;
    }
}
