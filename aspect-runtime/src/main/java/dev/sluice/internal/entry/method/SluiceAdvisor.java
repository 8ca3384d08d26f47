package dev.sluice.internal.entry.method;

import static java.util.Objects.requireNonNullElseGet;

import java.util.function.Supplier;
import org.aopalliance.intercept.MethodInterceptor;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Pointcut;
import org.springframework.aop.PointcutAdvisor;
import org.springframework.core.Ordered;

/** Makes Spring proxy each bean with guarded methods. {@link AdvisorPostProcessor} then swaps in a per-bean advisor. */
public final class SluiceAdvisor implements PointcutAdvisor, Ordered {

    /** Inside method security and outside transactions, if those have their default orders. */
    private static final int ORDER = 1000;

    final GuardedMethodPointcut pointcut = new GuardedMethodPointcut();
    final MethodSecurity security = new MethodSecurity();
    private final Supplier<GuardedMethodRegistry> methods;
    private final MethodInterceptor interceptor = new GuardInterceptor(this, GuardedMethodRegistry.UNNAMED);

    /** Null until the registry's constructor sets it. Saves calls a bean lookup, which could block an event loop. */
    volatile @Nullable GuardedMethodRegistry registry;

    /** @param methods looked up lazily, since advisors are created first and must not create other beans early */
    public SluiceAdvisor(Supplier<GuardedMethodRegistry> methods) {
        this.methods = methods;
    }

    GuardedMethodRegistry methods() {
        return requireNonNullElseGet(registry, methods);
    }

    @Override
    public Pointcut getPointcut() {
        return pointcut;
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
