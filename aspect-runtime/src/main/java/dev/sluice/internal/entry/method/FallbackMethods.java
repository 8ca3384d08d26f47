package dev.sluice.internal.entry.method;

import dev.sluice.internal.config.plan.Declaration;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** The overloads of a guarded method's fallback. Chooses the one to call for an exception. */
final class FallbackMethods {

    record Candidate(Method method, boolean secured, boolean guarded, boolean takesArguments, boolean takesCause) {

        Class<?> causeType() {
            List<Class<?>> types = SuspendFunctions.parameters(method);
            return takesCause ? types.get(types.size() - 1) : Object.class;
        }

        int specificity() {
            return 2
                            * (int) Stream.<Class<?>>iterate(causeType(), Objects::nonNull, Class::getSuperclass)
                                    .count()
                    + (takesArguments ? 1 : 0);
        }
    }

    /** Sorted with the most specific exception type first. */
    private final List<Candidate> candidates;

    FallbackMethods(Class<?> owner, Method guarded, String name) {
        Class<?> result = ClassUtils.resolvePrimitiveIfNecessary(SuspendFunctions.result(guarded));
        this.candidates = Stream.of(
                        ReflectionUtils.getUniqueDeclaredMethods(owner, ReflectionUtils.USER_DECLARED_METHODS))
                .filter(method -> method.getName().equals(name) && !method.equals(guarded))
                .filter(method -> SuspendFunctions.isSuspending(method) == SuspendFunctions.isSuspending(guarded))
                .filter(method -> result.isAssignableFrom(
                        ClassUtils.resolvePrimitiveIfNecessary(SuspendFunctions.result(method))))
                .flatMap(method -> candidate(method, guarded).stream())
                .sorted(Comparator.comparingInt(Candidate::specificity).reversed())
                .toList();
        if (candidates.isEmpty()) {
            String parameters = parameterList(guarded);
            throw new IllegalArgumentException(owner.getSimpleName()
                    + " has no such method whose result and parameters fit; write "
                    + (SuspendFunctions.isSuspending(guarded)
                            ? "suspend fun"
                            : guarded.getReturnType().getSimpleName()) + " " + name
                    + (parameters.isEmpty() ? "" : "(" + parameters + ") or " + name)
                    + "(), optionally with a Throwable as the last parameter");
        }
        candidates.forEach(candidate -> ReflectionUtils.makeAccessible(candidate.method));
    }

    private static Optional<Candidate> candidate(Method method, Method guarded) {
        List<Class<?>> types = SuspendFunctions.parameters(method);
        List<Class<?>> arguments = SuspendFunctions.parameters(guarded);
        boolean takesCause = !types.equals(arguments)
                && !types.isEmpty()
                && Throwable.class.isAssignableFrom(types.get(types.size() - 1));
        List<Class<?>> rest = takesCause ? types.subList(0, types.size() - 1) : types;
        return rest.isEmpty() || rest.equals(arguments)
                ? Optional.of(new Candidate(
                        method,
                        MethodSecurity.isDeclaredOn(method),
                        Declaration.existsOn(method),
                        !rest.isEmpty(),
                        takesCause))
                : Optional.empty();
    }

    List<Method> methods() {
        return candidates.stream().map(Candidate::method).toList();
    }

    List<Class<?>> causeTypes() {
        return candidates.stream().map(Candidate::causeType).toList();
    }

    boolean takes(Class<?> cause) {
        return find(cause).isPresent();
    }

    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    record Choice(Candidate fallback, @Nullable Object[] arguments, Throwable cause) {

        /** Calls the fallback. If fallbacks name each other in a cycle, throws the cause instead of repeating one. */
        @Nullable
        Object run(Object bean, GuardInterceptor guard, List<Method> earlier) throws Throwable {
            if (earlier.contains(fallback.method)) {
                throw cause;
            }
            // For a suspend function this returns a publisher, as the guarded method's invocation does.
            return new FallbackInvocation(
                            bean, fallback.method, arguments, guard.chainFor(fallback, bean.getClass()), earlier)
                    .proceed();
        }
    }

    /** Throws the cause if no overload accepts it. */
    Choice choose(@Nullable Object[] arguments, Throwable cause) throws Throwable {
        Candidate candidate = find(cause.getClass()).orElseThrow(() -> cause);
        Object[] values = Arrays.copyOf(arguments, candidate.method.getParameterCount());
        int last = values.length - 1;
        if (SuspendFunctions.isSuspending(candidate.method)) {
            // Pass on the continuation, which carries the coroutine context.
            values[last--] = arguments[arguments.length - 1];
        }
        if (candidate.takesCause) {
            values[last] = cause;
        }
        return new Choice(candidate, values, cause);
    }

    private Optional<Candidate> find(Class<?> cause) {
        return candidates.stream()
                .filter(candidate -> candidate.causeType().isAssignableFrom(cause))
                .findFirst();
    }

    static String parameterList(Method method) {
        return SuspendFunctions.parameters(method).stream()
                .map(Class::getSimpleName)
                .collect(Collectors.joining(", "));
    }
}
