package dev.sluice.internal.entry.http;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import org.jspecify.annotations.Nullable;

/** Implements an interface that cannot be compiled against, because it differs between Spring Boot versions. */
public final class Proxies {

    public interface Methods {

        @Nullable
        Object call(Method method, Object[] arguments) throws Throwable;
    }

    private Proxies() {}

    public static Object implement(Class<?> type, Methods methods) {
        return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
            try {
                return switch (method.getName()) {
                    case "equals" -> proxy == arguments[0];
                    case "hashCode" -> System.identityHashCode(proxy);
                    case "toString" -> "Sluice's " + type.getSimpleName();
                    default -> methods.call(method, arguments);
                };
            } catch (InvocationTargetException e) {
                throw e.getTargetException();
            }
        });
    }
}
