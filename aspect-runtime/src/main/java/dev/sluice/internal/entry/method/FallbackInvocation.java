package dev.sluice.internal.entry.method;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.ReflectiveMethodInvocation;

/** A call of a fallback, under its own limits and breaker. It is made on the bean itself, as a proxy has no fields. */
final class FallbackInvocation extends ReflectiveMethodInvocation {

    /** The guarded methods that have fallen back so far, each to the next. */
    private final List<Method> earlier;

    FallbackInvocation(
            Object bean, Method method, @Nullable Object[] arguments, List<Object> interceptors, List<Method> earlier) {
        super(bean, bean, method, arguments, bean.getClass(), interceptors);
        this.earlier = earlier;
    }

    static List<Method> methodsUpTo(MethodInvocation call, Method method) {
        List<Method> methods = new ArrayList<>(call instanceof FallbackInvocation last ? last.earlier : List.of());
        methods.add(method);
        return methods;
    }
}
