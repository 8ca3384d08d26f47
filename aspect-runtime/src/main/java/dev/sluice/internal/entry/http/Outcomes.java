package dev.sluice.internal.entry.http;

import dev.sluice.CallRejectedException;
import dev.sluice.CallTimeoutException;
import dev.sluice.internal.config.expression.ResponseTypes;
import dev.sluice.internal.engine.Outcome;
import dev.sluice.internal.engine.Throwables;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.util.ReflectionUtils;

/**
 * Reads the HTTP status that a result or an exception stands for. Getters are found by name, since Spring's differ
 * between Boot lines, and the types may be absent.
 */
public final class Outcomes {

    /** Marks a response as Sluice's refusal, so that a breaker downstream does not count it as a failure. */
    public static final String REFUSED_HEADER = "Sluice-Refused";

    private static final Map<String, Integer> CLIENT_ERRORS = Map.of(
            "jakarta.validation.ConstraintViolationException",
            400,
            "javax.validation.ConstraintViolationException",
            400,
            "org.springframework.security.core.AuthenticationException",
            401,
            "org.springframework.security.access.AccessDeniedException",
            403);

    private static final ClassValue<Shape> SHAPES = new ClassValue<>() {
        @Override
        protected Shape computeValue(Class<?> type) {
            return new Shape(
                    ResponseTypes.getter(
                            type,
                            "getRawStatusCode",
                            "rawStatusCode",
                            "getStatusCodeValue",
                            "getStatusCode",
                            "getStatus",
                            "status",
                            "statusCode",
                            "value"),
                    Throwable.class.isAssignableFrom(type) ? exceptionStatus(type) : 0);
        }
    };

    /** @param fixed the status of an exception of this type if no getter gives one; 0 if unknown */
    private record Shape(@Nullable Method status, int fixed) {}

    private Outcomes() {}

    /** @param otherwise the status to use if the result, unlike a {@code ResponseEntity}, has none */
    public static Outcome ofResult(@Nullable Object result, int otherwise) {
        int status = statusOf(result, otherwise);
        return new Outcome(result, null, status, result != null && isRefusal(result, status));
    }

    public static Outcome ofException(Throwable exception) {
        CallRejectedException rejection = RejectionResponses.in(exception);
        if (rejection != null) {
            return new Outcome(null, exception, rejection.status(), !(rejection instanceof CallTimeoutException));
        }
        if (ClientFaults.isAmong(Throwables.causes(exception).toList())) {
            return new Outcome(null, exception, Outcome.CLIENT_FAULT, true);
        }
        int status = Throwables.unwrapped(exception)
                .mapToInt(Outcomes::statusOfException)
                .filter(known -> known > 0)
                .findFirst()
                .orElse(500);
        return new Outcome(
                null, exception, status, Throwables.causes(exception).anyMatch(cause -> isRefusal(cause, status)));
    }

    /** Zero if unknown. Ignores a 2xx, which HTTP clients put in the exception when they cannot decode a response. */
    private static int statusOfException(Throwable exception) {
        int fixed = SHAPES.get(exception.getClass()).fixed;
        int status = statusOf(exception, fixed);
        return status < 300 ? fixed : status;
    }

    public static OptionalInt declaredStatus(AnnotatedElement element) {
        return MergedAnnotations.from(element, MergedAnnotations.SearchStrategy.TYPE_HIERARCHY)
                .get("org.springframework.web.bind.annotation.ResponseStatus")
                .getValue("code")
                .stream()
                .mapToInt(code -> statusOf(code, 500))
                .findFirst();
    }

    private static int statusOf(@Nullable Object value, int otherwise) {
        Method getter = value == null ? null : SHAPES.get(value.getClass()).status;
        Object status = getter == null ? null : ReflectionUtils.invokeMethod(getter, value);
        if (status instanceof Integer code) {
            return code >= 100 && code < 600 ? code : otherwise;
        }
        return status == null ? otherwise : statusOf(status, otherwise);
    }

    private static boolean isRefusal(Object answer, int status) {
        return (status == 429 || status == 503) && ResponseTypes.header(answer, REFUSED_HEADER) != null;
    }

    private static int exceptionStatus(Class<?> type) {
        return declaredStatus(type)
                .orElseGet(() -> ResponseTypes.lineage(type)
                        .map(ancestor -> CLIENT_ERRORS.get(ancestor.getName()))
                        .filter(Objects::nonNull)
                        .findFirst()
                        .orElse(0));
    }
}
