package dev.sluice.aop;

import static java.util.Objects.requireNonNull;

import dev.sluice.expression.Call;
import dev.sluice.expression.Caller;
import dev.sluice.http.Outcomes;
import dev.sluice.http.RequestSettlement;
import dev.sluice.http.WebCaller;
import dev.sluice.internal.engine.Outcome;
import dev.sluice.pipeline.Failure;
import dev.sluice.pipeline.Guard;
import java.lang.reflect.Method;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.interceptor.ExposeInvocationInterceptor;

/** One call of a guarded method. */
final class MethodCall implements Invocation {

    private final Guard<Call> guard;
    private final MethodPlace place;
    private final ProxyMethodInvocation call;
    private final GuardInterceptor interceptor;

    MethodCall(GuardedMethod method, ProxyMethodInvocation call, GuardInterceptor interceptor) {
        this.guard = method.site().guard();
        this.place = method.place();
        this.call = call;
        this.interceptor = interceptor;
    }

    @Override
    public Guard<Call> guard() {
        return guard;
    }

    @Override
    public Method method() {
        return call.getMethod();
    }

    @Override
    public Call by(Caller caller) {
        return new Call(call.getArguments(), caller);
    }

    @Override
    public RequestSettlement.Role role(Caller caller) {
        return place.isHandler() && caller instanceof WebCaller request && request.isMappedTo(method(), bean())
                ? RequestSettlement.Role.HANDLER
                : RequestSettlement.Role.INNER;
    }

    @Override
    public boolean mayReturnStage() {
        return place.mayReturnStage();
    }

    @Override
    public boolean isAsync() {
        return AsyncCalls.isOne(call);
    }

    @Override
    public CompletableFuture<@Nullable Object> newFuture() {
        return AsyncCalls.futureOf(call);
    }

    @Override
    public @Nullable Object proceed() throws Throwable {
        return call.proceed();
    }

    @Override
    public @Nullable Object proceedLater() throws Throwable {
        return ExposeInvocationInterceptor.INSTANCE.invoke(call.invocableClone());
    }

    @Override
    public boolean canAnswer(Failure failure) {
        return place.fallbacks(failure.fallback()).takes(failure.exception().getClass());
    }

    @Override
    public @Nullable Object fallBack(@Nullable String fallback, Throwable cause) throws Throwable {
        if (fallback == null) {
            throw cause;
        }
        return place.fallbacks(fallback)
                .choose(call.getArguments(), cause)
                .run(bean(), interceptor, FallbackInvocation.methodsUpTo(call, place.method()));
    }

    @Override
    public Outcome outcome(@Nullable Object result, Caller caller) {
        // A handler can also set its status on the response.
        return Outcomes.ofResult(result, place.declaredStatus().orElse(place.isHandler() ? caller.status() : 200));
    }

    private Object bean() {
        return requireNonNull(call.getThis());
    }

    @Override
    public String toString() {
        return place.toString();
    }
}
