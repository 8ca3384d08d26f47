package dev.sluice.internal.entry.method;

import static java.util.Objects.requireNonNull;

import dev.sluice.internal.config.expression.RequestView;
import dev.sluice.internal.engine.Outcome;
import dev.sluice.internal.entry.http.HttpSettlement;
import dev.sluice.internal.entry.http.Outcomes;
import java.lang.reflect.Method;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ReflectionUtils;

/** A request to a guarded router, which is treated as a call of the method {@code HandlerFunction.handle}. */
public class RouterCall extends MethodCall {

    public RouterCall(GuardedRouter router, Object request, Step handler) {
        super(router.method(), new Handler(router, request, handler));
    }

    /** Takes the request through the pipeline, and returns what the handler or its fallback returns. */
    public final Object respond() throws Exception {
        try {
            return requireNonNull(run(), "A handler function or its fallback returned null");
        } catch (Throwable e) {
            ReflectionUtils.rethrowException(e);
            throw new AssertionError(e);
        }
    }

    @Override
    public HttpSettlement.Role role(RequestView request) {
        return HttpSettlement.Role.HANDLER;
    }

    @Override
    public Outcome outcome(@Nullable Object result, RequestView request) {
        return Outcomes.ofResult(result, 200);
    }

    private record Handler(GuardedRouter router, Object request, Step step) implements MethodInvocation {

        @Override
        public Method getMethod() {
            return router.method().entryPoint().method();
        }

        @Override
        public Method getStaticPart() {
            return getMethod();
        }

        @Override
        public Object[] getArguments() {
            return new Object[] {request};
        }

        @Override
        public Object getThis() {
            return router.owner().get();
        }

        @Override
        public @Nullable Object proceed() throws Throwable {
            return step.run();
        }
    }
}
