package dev.sluice.aop;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Method;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;

/** Takes the calls of one bean's guarded methods through the pipeline. */
final class GuardInterceptor implements MethodInterceptor {

    private final SluiceAdvisor advisor;
    private final String bean;
    private final Map<Method, GuardedMethod> called = new ConcurrentHashMap<>();

    GuardInterceptor(SluiceAdvisor advisor, String bean) {
        this.advisor = advisor;
        this.bean = bean;
    }

    @Override
    public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
        Class<?> type = requireNonNull(invocation.getThis()).getClass();
        GuardedMethod method = called.get(invocation.getMethod());
        // Objects of several classes can go by one name, as a prototype's do.
        if (method == null || method.type() != type) {
            method = advisor.methods().of(bean, type, invocation.getMethod());
            called.put(invocation.getMethod(), method);
        }
        return method.flow().run(new MethodCall(method, (ProxyMethodInvocation) invocation, this));
    }
}
