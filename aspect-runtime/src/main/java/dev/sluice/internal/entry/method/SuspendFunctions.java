package dev.sluice.internal.entry.method;

import java.lang.reflect.Method;
import java.util.List;
import java.util.Optional;
import org.springframework.core.KotlinDetector;
import org.springframework.core.MethodParameter;
import org.springframework.util.ClassUtils;

/**
 * Inspects Kotlin {@code suspend} functions without using Kotlin's types. Inside a proxy, Spring presents such a
 * function as a method that returns a {@code Mono}, or a {@code Flux} if the function returns a {@code Flow}.
 */
public final class SuspendFunctions {

    private SuspendFunctions() {}

    public static boolean isSuspending(Method method) {
        return KotlinDetector.isSuspendingFunction(method);
    }

    public static boolean returnsFlow(Method method) {
        return result(method).getName().equals("kotlinx.coroutines.flow.Flow");
    }

    /** The return type as written in the source. In the class file, a suspend function returns {@code Object}. */
    static Class<?> result(Method method) {
        return new MethodParameter(method, -1).getParameterType();
    }

    /** The parameter types as written in the source, without the continuation that the compiler adds. */
    static List<Class<?>> parameters(Method method) {
        List<Class<?>> types = List.of(method.getParameterTypes());
        return isSuspending(method) ? types.subList(0, types.size() - 1) : types;
    }

    /** Why the function cannot be guarded. Without these classes, a proxy sees it suspend but never sees it end. */
    static Optional<String> violation(Method method) {
        if (!isSuspending(method)) {
            return Optional.empty();
        }
        if (!isPresent("org.springframework.aop.framework.CoroutinesUtils")) {
            return Optional.of("a proxy cannot guard a suspend function before Spring Boot 3.2;"
                    + " upgrade, or remove suspend and return mono { ... }");
        }
        if (!isPresent("kotlinx.coroutines.reactor.MonoKt") || !KotlinDetector.isKotlinReflectPresent()) {
            return Optional.of("to guard a suspend function, add the dependencies"
                    + " org.jetbrains.kotlinx:kotlinx-coroutines-reactor and org.jetbrains.kotlin:kotlin-reflect");
        }
        return Optional.empty();
    }

    private static boolean isPresent(String type) {
        return ClassUtils.isPresent(type, KotlinDetector.class.getClassLoader());
    }
}
