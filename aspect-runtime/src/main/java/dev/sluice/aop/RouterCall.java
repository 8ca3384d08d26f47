package dev.sluice.aop;

import static java.util.Objects.requireNonNull;

import dev.sluice.expression.Call;
import dev.sluice.expression.Caller;
import dev.sluice.http.Outcomes;
import dev.sluice.http.RequestSettlement;
import dev.sluice.internal.engine.Outcome;
import dev.sluice.pipeline.Failure;
import dev.sluice.pipeline.Guard;
import java.lang.reflect.Method;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ReflectionUtils;

/** One request on its way to a guarded router's handler function. */
public class RouterCall implements Invocation {

    private final GuardedRouter router;
    private final Object request;
    private final Step handler;

    public RouterCall(GuardedRouter router, Object request, Step handler) {
        this.router = router;
        this.request = request;
        this.handler = handler;
    }

    /** Takes the request through the pipeline. The result is of the type that the handler returns. */
    public final Object answer() throws Exception {
        try {
            return requireNonNull(router.flow.run(this), "A handler function or its fallback returned null");
        } catch (Throwable e) {
            ReflectionUtils.rethrowException(e);
            throw new AssertionError(e);
        }
    }

    @Override
    public Guard<Call> guard() {
        return router.site.guard();
    }

    @Override
    public Method method() {
        return router.place.handler();
    }

    @Override
    public Call by(Caller caller) {
        return new Call(new Object[] {}, caller);
    }

    @Override
    public RequestSettlement.Role role(Caller caller) {
        return RequestSettlement.Role.HANDLER;
    }

    @Override
    public @Nullable Object proceed() throws Throwable {
        return handler.run();
    }

    @Override
    public @Nullable Object proceedLater() throws Throwable {
        return handler.run();
    }

    @Override
    public boolean canAnswer(Failure failure) {
        return router.place
                .fallbacks(failure.fallback())
                .takes(failure.exception().getClass());
    }

    @Override
    public @Nullable Object fallBack(@Nullable String fallback, Throwable cause) throws Throwable {
        if (fallback == null) {
            throw cause;
        }
        return router.place
                .fallbacks(fallback)
                .choose(new Object[] {request}, cause)
                .run(router.owner.get(), router.ownersGuard, List.of());
    }

    @Override
    public Outcome outcome(@Nullable Object result, Caller caller) {
        return Outcomes.ofResult(result, 200);
    }

    @Override
    public String toString() {
        return router.place.toString();
    }
}
