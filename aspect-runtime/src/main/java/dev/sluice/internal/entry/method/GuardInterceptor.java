package dev.sluice.internal.entry.method;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

/** Takes the calls of one bean's guarded methods through the pipeline. */
final class GuardInterceptor implements MethodInterceptor {

    private final SluiceAdvisor advisor;
    private final String bean;
    private final Map<Class<?>, Map<Method, GuardedMethod>> called = new ConcurrentHashMap<>();

    GuardInterceptor(SluiceAdvisor advisor, String bean) {
        this.advisor = advisor;
        this.bean = bean;
    }

    @Override
    public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
        Class<?> type = requireNonNull(invocation.getThis()).getClass();
        Map<Method, GuardedMethod> methods = called.get(type);
        GuardedMethod method = methods == null ? null : methods.get(invocation.getMethod());
        if (method == null) {
            method = advisor.methods().of(bean, type, invocation.getMethod(), this);
            called.computeIfAbsent(type, key -> new ConcurrentHashMap<>()).put(invocation.getMethod(), method);
        }
        return new MethodCall(method, invocation).run();
    }

    /** The interceptors to run around a fallback: its own method security, then its own limits and breaker. */
    List<Object> chainFor(FallbackMethods.Candidate fallback, Class<?> type) {
        List<Object> chain = new ArrayList<>(
                fallback.secured() ? advisor.security.interceptorsFor(fallback.method(), type) : List.of());
        if (fallback.guarded()) {
            chain.add(this);
        }
        return chain;
    }
}
