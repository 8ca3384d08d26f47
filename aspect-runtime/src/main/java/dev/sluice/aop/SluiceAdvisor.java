package dev.sluice.aop;

import static java.util.Objects.requireNonNullElseGet;

import java.util.function.Supplier;
import org.aopalliance.intercept.MethodInterceptor;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Pointcut;
import org.springframework.aop.PointcutAdvisor;
import org.springframework.core.Ordered;

/** Puts the pipeline before annotated methods. */
public final class SluiceAdvisor implements PointcutAdvisor, Ordered {

    /** Inside method security, so that no fallback answers a caller who may not call; outside transactions. */
    private static final int ORDER = 1000;

    final AnnotatedMethods annotated = new AnnotatedMethods();
    private final MethodInterceptor interceptor;

    /** Set at start-up, so that no first call has to look it up under a lock, perhaps on an event loop. */
    volatile @Nullable GuardedMethods ready;

    public SluiceAdvisor(Supplier<GuardedMethods> methods) {
        // Advisors are made before other beans, and must not drag any along.
        this.interceptor = invocation ->
                requireNonNullElseGet(ready, methods).of(invocation).invoke(invocation);
    }

    @Override
    public Pointcut getPointcut() {
        return annotated;
    }

    @Override
    public MethodInterceptor getAdvice() {
        return interceptor;
    }

    @Override
    public boolean isPerInstance() {
        return true;
    }

    @Override
    public int getOrder() {
        return ORDER;
    }
}
