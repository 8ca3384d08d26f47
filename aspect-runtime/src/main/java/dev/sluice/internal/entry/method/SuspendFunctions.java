package dev.sluice.internal.entry.method;

import java.lang.reflect.Method;
import java.util.List;
import java.util.Optional;
import org.springframework.core.KotlinDetector;
import org.springframework.core.MethodParameter;
import org.springframework.util.ClassUtils;

/**
 * Kotlin's {@code suspend} functions. Inside a proxy, Spring presents one as a method that returns a {@code Mono}, or a
 * {@code Flux} if it gives a {@code Flow}. So Sluice needs no Kotlin type.
 */
public final class SuspendFunctions {

    private SuspendFunctions() {}

    public static boolean isSuspending(Method method) {
        return KotlinDetector.isSuspendingFunction(method);
    }

    /** Whether a suspending function gives a {@code Flow}. */
    public static boolean streams(Method method) {
        return result(method).getName().equals("kotlinx.coroutines.flow.Flow");
    }

    /** The result as the source has it; a suspending function's is {@code Object} in the class file. */
    static Class<?> result(Method method) {
        return new MethodParameter(method, -1).getParameterType();
    }

    /** The parameters as the source has them, without the continuation that the compiler adds. */
    static List<Class<?>> parameters(Method method) {
        List<Class<?>> types = List.of(method.getParameterTypes());
        return isSuspending(method) ? types.subList(0, types.size() - 1) : types;
    }

    /** Without all of these, an interceptor sees only the first suspension, never how the call ends. */
    static Optional<String> objection(Method method) {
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
