package dev.sluice.aop;

import dev.sluice.expression.Call;
import dev.sluice.expression.Caller;
import dev.sluice.http.RequestSettlement;
import dev.sluice.internal.engine.Outcome;
import dev.sluice.pipeline.Guard;
import dev.sluice.pipeline.Settlement;
import java.lang.reflect.Method;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One call of a guarded method or handler function, as a flow sees it. Its text names the place in messages. */
public interface Invocation extends Settlement.Fallback {

    /** Running the method, or its fallback. */
    interface Step {
        @Nullable
        Object run() throws Throwable;
    }

    Guard<Call> guard();

    /** The method that is called; for a handler function, its interface's. */
    Method method();

    Call by(Caller caller);

    RequestSettlement.Role role(Caller caller);

    /** Whether {@code @Async} has given it a thread. */
    default boolean isAsync() {
        return false;
    }

    /** Whether its result can be a stage. Testing each result for an interface would be slow. */
    default boolean mayReturnStage() {
        return false;
    }

    /** The future for the call's result, if the method returns one. */
    default CompletableFuture<@Nullable Object> newFuture() {
        return new CompletableFuture<>();
    }

    /** Runs the method, once, before the flow returns. */
    @Nullable
    Object proceed() throws Throwable;

    /** Runs the method at any time, on any thread and any number of times, with other aspects still working. */
    @Nullable
    Object proceedLater() throws Throwable;

    /** What the fallback returns. Throws the cause if there is no fallback for it. */
    @Nullable
    Object fallBack(@Nullable String fallback, Throwable cause) throws Throwable;

    Outcome outcome(@Nullable Object result, Caller caller);
}
