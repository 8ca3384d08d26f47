package dev.sluice.internal.entry.method;

import static java.util.Objects.requireNonNull;

import dev.sluice.internal.config.expression.Call;
import dev.sluice.internal.config.expression.RequestView;
import dev.sluice.internal.engine.Outcome;
import dev.sluice.internal.engine.pipeline.FallbackCall;
import dev.sluice.internal.engine.pipeline.Guard;
import dev.sluice.internal.entry.Invocation;
import dev.sluice.internal.entry.context.CallThreads;
import dev.sluice.internal.entry.http.HttpRequestView;
import dev.sluice.internal.entry.http.HttpSettlement;
import dev.sluice.internal.entry.http.Outcomes;
import java.lang.reflect.Method;
import java.util.concurrent.CompletableFuture;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.ReflectiveMethodInvocation;
import org.springframework.aop.interceptor.ExposeInvocationInterceptor;

/** One call of a guarded method. {@link #toString} names the method for error messages. */
public class MethodCall implements Invocation {

    private final GuardedMethod target;
    private final Guard<Call> guard;
    private final MethodEntryPoint entryPoint;
    private final MethodInvocation call;

    MethodCall(GuardedMethod target, MethodInvocation call) {
        this.target = target;
        this.guard = target.holder().guard();
        this.entryPoint = target.entryPoint();
        this.call = call;
    }

    final @Nullable Object run() throws Throwable {
        return target.runner().run(this);
    }

    public final Guard<Call> guard() {
        return guard;
    }

    public final Method method() {
        return call.getMethod();
    }

    public final Call toCall(RequestView request) {
        return new Call(call.getArguments(), request);
    }

    /** Whether the call may block this thread, which must be the request's own or an {@code @Async} method's. */
    public final boolean mayBlock(RequestView request) {
        return AsyncRequestInterceptor.isAsyncCall(call) || CallThreads.isRequestThread(request);
    }

    /** Lets the runner skip {@code instanceof CompletionStage} on most results, as testing for an interface is slow. */
    final boolean mayReturnStage() {
        return entryPoint.mayReturnStage();
    }

    final CompletableFuture<@Nullable Object> newFuture() {
        return AsyncRequestInterceptor.futureOf(call);
    }

    /** Cheaper than {@link #proceed}, but only for use once, before the interceptor returns. */
    final @Nullable Object proceedNow() throws Throwable {
        return call.proceed();
    }

    @Override
    public final @Nullable Object proceed() throws Throwable {
        return call instanceof ReflectiveMethodInvocation proxied
                ? ExposeInvocationInterceptor.INSTANCE.invoke(proxied.invocableClone())
                : call.proceed();
    }

    @Override
    public final boolean canHandle(FallbackCall failure) {
        return entryPoint
                .fallbacks(failure.fallback())
                .takes(failure.exception().getClass());
    }

    @Override
    public @Nullable Object fallBack(@Nullable String fallback, Throwable cause) throws Throwable {
        if (fallback == null) {
            throw cause;
        }
        return entryPoint
                .fallbacks(fallback)
                .choose(call.getArguments(), cause)
                .run(bean(), target.interceptor(), FallbackInvocation.methodsUpTo(call, entryPoint.method()));
    }

    @Override
    public HttpSettlement.Role role(RequestView request) {
        return entryPoint.isHandler() && request instanceof HttpRequestView http && http.isMappedTo(method(), bean())
                ? HttpSettlement.Role.HANDLER
                : HttpSettlement.Role.INNER;
    }

    @Override
    public Outcome outcome(@Nullable Object result, RequestView request) {
        // A handler can also set its status on the response.
        return Outcomes.ofResult(
                result, entryPoint.declaredStatus().orElse(entryPoint.isHandler() ? request.status() : 200));
    }

    private Object bean() {
        return requireNonNull(call.getThis());
    }

    @Override
    public final String toString() {
        return entryPoint.toString();
    }
}
