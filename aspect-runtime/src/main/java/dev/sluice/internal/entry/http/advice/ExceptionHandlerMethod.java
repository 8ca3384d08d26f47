package dev.sluice.internal.entry.http.advice;

import dev.sluice.internal.engine.Throwables;
import dev.sluice.internal.entry.http.ExceptionStatusPredictor;
import dev.sluice.internal.entry.http.Outcomes;
import java.lang.reflect.Method;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** An {@code @ExceptionHandler} method, with the exception that Spring is about to pass to it. */
record ExceptionHandlerMethod(
        Supplier<Object> bean, Class<?> type, Method method, Throwable exception, List<Object> arguments)
        implements ExceptionStatusPredictor {

    private static final Pattern HAS_STATUS = Pattern.compile("(reactor\\.core\\.publisher\\.Mono<)?"
            + "org\\.springframework\\.(http\\.(ResponseEntity|ProblemDetail)|web\\.ErrorResponse)\\b.*");

    /** Invokes the method only if its return type carries a status. Otherwise reads {@code @ResponseStatus}. */
    @Override
    public OptionalInt status() {
        if (!HAS_STATUS.matcher(method.getGenericReturnType().getTypeName()).matches()) {
            OptionalInt declared = Outcomes.declaredStatus(method);
            return declared.isPresent() ? declared : Outcomes.declaredStatus(type);
        }
        Object[] values = Stream.of(method.getParameterTypes())
                .flatMap(parameter -> Stream.concat(Throwables.causes(exception), arguments.stream())
                        .filter(parameter::isInstance)
                        .limit(1))
                .toArray();
        int status = values.length < method.getParameterCount()
                ? 0
                : Outcomes.ofResult(result(values), 0).status();
        return status == 0 ? OptionalInt.empty() : OptionalInt.of(status);
    }

    /** Null if the method throws or its {@code Mono} has no value yet. Spring's own call will report any error. */
    private @Nullable Object result(Object[] values) {
        try {
            Object result = AopUtils.invokeJoinpointUsingReflection(bean.get(), method, values);
            Method toFuture = ClassUtils.getMethodIfAvailable(method.getReturnType(), "toFuture");
            return result == null || toFuture == null
                    ? result
                    : ReflectionUtils.invokeMethod(toFuture, result) instanceof CompletableFuture<?> future
                            ? future.getNow(null)
                            : null;
        } catch (Throwable e) {
            return null;
        }
    }
}
