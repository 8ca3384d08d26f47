package dev.sluice.aop;

import java.util.function.Supplier;
import org.aopalliance.intercept.MethodInterceptor;
import org.springframework.aop.Pointcut;
import org.springframework.aop.PointcutAdvisor;
import org.springframework.core.Ordered;
import org.springframework.util.function.SingletonSupplier;

/** Puts the pipeline before annotated methods. */
public final class SluiceAdvisor implements PointcutAdvisor, Ordered {

    /** Inside method security, so that no fallback answers a caller who may not call; outside transactions. */
    private static final int ORDER = 1000;

    final AnnotatedMethods annotated = new AnnotatedMethods();
    private final MethodInterceptor interceptor;

    public SluiceAdvisor(Supplier<GuardedMethods> methods) {
        // Advisors are made before other beans, and must not drag any along.
        SingletonSupplier<GuardedMethods> lazy = SingletonSupplier.of(methods);
        this.interceptor = invocation -> lazy.obtain().of(invocation).invoke(invocation);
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
