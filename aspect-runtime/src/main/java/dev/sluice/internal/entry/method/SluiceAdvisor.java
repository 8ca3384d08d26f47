package dev.sluice.internal.entry.method;

import static java.util.Objects.requireNonNullElseGet;

import java.util.function.Supplier;
import org.aopalliance.intercept.MethodInterceptor;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Pointcut;
import org.springframework.aop.PointcutAdvisor;
import org.springframework.core.Ordered;

/** Has a proxy made for each bean with annotated methods. {@link AdvisorPostProcessor} then gives the bean its own advisor. */
public final class SluiceAdvisor implements PointcutAdvisor, Ordered {

    /** Inside method security and outside transactions, at their usual orders. */
    private static final int ORDER = 1000;

    final GuardedMethodPointcut annotated = new GuardedMethodPointcut();
    final MethodSecurity security = new MethodSecurity();
    private final Supplier<GuardedMethodRegistry> methods;
    private final MethodInterceptor interceptor = new GuardInterceptor(this, GuardedMethodRegistry.UNNAMED);

    /** Set at start-up, so that no first call has to look it up under a lock, perhaps on an event loop. */
    volatile @Nullable GuardedMethodRegistry ready;

    /** @param methods asked only at a call, since advisors are made before other beans and must not drag any along */
    public SluiceAdvisor(Supplier<GuardedMethodRegistry> methods) {
        this.methods = methods;
    }

    GuardedMethodRegistry methods() {
        return requireNonNullElseGet(ready, methods);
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
