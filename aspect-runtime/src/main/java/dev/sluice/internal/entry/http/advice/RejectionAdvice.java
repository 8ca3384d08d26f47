package dev.sluice.internal.entry.http.advice;

import dev.sluice.CallRejectedException;
import dev.sluice.CallTimeoutException;
import dev.sluice.CapacityExceededException;
import dev.sluice.CircuitOpenException;
import dev.sluice.InvalidCostException;
import dev.sluice.MissingKeyException;
import dev.sluice.RateLimitExceededException;
import dev.sluice.internal.entry.http.RejectionResponses;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.springframework.context.ApplicationContext;
import org.springframework.context.support.ApplicationObjectSupport;
import org.springframework.core.Ordered;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.OrderUtils;
import org.springframework.http.ResponseEntity;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.bind.annotation.ControllerAdvice;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RestControllerAdvice;

/**
 * Renders rejections that controllers throw. Spring uses the first advice with any matching handler, so each exception
 * has its own advice, ordered ahead of catch-alls unless the application handles that exception by name.
 */
public abstract class RejectionAdvice<T extends CallRejectedException> extends ApplicationObjectSupport
        implements Ordered {

    private final Class<?> type =
            ResolvableType.forClass(getClass()).getSuperType().getGeneric().toClass();
    private final Supplier<RejectionResponses> rejections =
            SingletonSupplier.of(() -> obtainApplicationContext().getBean(RejectionResponses.class));

    @Override
    public int getOrder() {
        ApplicationContext beans = obtainApplicationContext();

        return Stream.of(beans.getBeanNamesForAnnotation(ControllerAdvice.class))
                .map(beans::getType)
                .filter(advice ->
                        advice != null && !RejectionAdvice.class.isAssignableFrom(advice) && handlesByName(advice))
                .mapToInt(advice -> OrderUtils.getOrder(advice, Ordered.LOWEST_PRECEDENCE))
                .max()
                .orElse(Ordered.HIGHEST_PRECEDENCE);
    }

    private boolean handlesByName(Class<?> advice) {
        return Stream.of(ReflectionUtils.getAllDeclaredMethods(advice)).anyMatch(method -> {
            ExceptionHandler handler = AnnotatedElementUtils.findMergedAnnotation(method, ExceptionHandler.class);
            return handler != null
                    && Stream.<Class<?>>of(handler.value().length > 0 ? handler.value() : method.getParameterTypes())
                            .anyMatch(named -> named == type || named == CallRejectedException.class);
        });
    }

    final ResponseEntity<byte[]> render(T rejection) {
        ResponseEntity.BodyBuilder response = ResponseEntity.status(rejection.status());
        return response.body(rejections.get().render(rejection, response::header));
    }

    @RestControllerAdvice
    public static class OnRateLimitExceeded extends RejectionAdvice<RateLimitExceededException> {
        @ExceptionHandler
        ResponseEntity<byte[]> handle(RateLimitExceededException rejection) {
            return render(rejection);
        }
    }

    @RestControllerAdvice
    public static class OnCircuitOpen extends RejectionAdvice<CircuitOpenException> {
        @ExceptionHandler
        ResponseEntity<byte[]> handle(CircuitOpenException rejection) {
            return render(rejection);
        }
    }

    @RestControllerAdvice
    public static class OnCapacityExceeded extends RejectionAdvice<CapacityExceededException> {
        @ExceptionHandler
        ResponseEntity<byte[]> handle(CapacityExceededException rejection) {
            return render(rejection);
        }
    }

    @RestControllerAdvice
    public static class OnCallTimeout extends RejectionAdvice<CallTimeoutException> {
        @ExceptionHandler
        ResponseEntity<byte[]> handle(CallTimeoutException rejection) {
            return render(rejection);
        }
    }

    @RestControllerAdvice
    public static class OnInvalidCost extends RejectionAdvice<InvalidCostException> {
        @ExceptionHandler
        ResponseEntity<byte[]> handle(InvalidCostException rejection) {
            return render(rejection);
        }
    }

    @RestControllerAdvice
    public static class OnMissingKey extends RejectionAdvice<MissingKeyException> {
        @ExceptionHandler
        ResponseEntity<byte[]> handle(MissingKeyException rejection) {
            return render(rejection);
        }
    }
}
