package dev.sluice.internal.entry.method;

import dev.sluice.internal.config.expression.RequestView;
import dev.sluice.internal.engine.pipeline.PendingAdmission;
import dev.sluice.internal.entry.CallAdmitter;
import java.lang.reflect.Method;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** Runs methods that return a {@code CompletionStage}. Only request and {@code @Async} threads block for admission. */
public record FutureCallRunner(CallAdmitter admitter) implements CallRunner {

    @Override
    public boolean handles(Method method) {
        return method.getReturnType() == CompletionStage.class || method.getReturnType() == CompletableFuture.class;
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // Every path completes the result future.
    public Object run(MethodCall invocation) {
        CompletableFuture<@Nullable Object> result = invocation.newFuture();
        RequestView request = admitter.threads().request();
        boolean blocking = invocation.mayBlock(request);
        FutureCall call = new FutureCall(invocation, request, admitter, result);
        call.runStep(() -> {
            PendingAdmission pending =
                    admitter.pipeline().begin(invocation.guard(), invocation.toCall(request), blocking);
            if (blocking || pending.isDecided()) {
                call.admit(pending);
            } else {
                result.whenComplete((value, failure) -> pending.abandon());
                pending.decision()
                        .whenCompleteAsync(
                                (done, failure) -> call.runStep(() -> call.admit(pending)),
                                admitter.threads().workersInContext());
            }
        });
        return result;
    }
}
