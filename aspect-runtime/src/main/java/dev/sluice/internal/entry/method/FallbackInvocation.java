package dev.sluice.internal.entry.method;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.ReflectiveMethodInvocation;

/** Calls a fallback through its own interceptors. The target is the bean itself, since a proxy's fields are unset. */
final class FallbackInvocation extends ReflectiveMethodInvocation {

    /** The methods that have already fallen back during this call, in order. Used to detect cycles. */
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
