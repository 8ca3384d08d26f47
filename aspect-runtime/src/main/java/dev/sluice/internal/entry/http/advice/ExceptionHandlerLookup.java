package dev.sluice.internal.entry.http.advice;

import dev.sluice.internal.entry.http.ExceptionStatusPredictor;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.method.ControllerAdviceBean;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.method.annotation.ExceptionHandlerMethodResolver;

/** Finds the {@code @ExceptionHandler} that Spring will choose: the controller's own, or else the first advice's. */
public final class ExceptionHandlerLookup {

    private final Supplier<List<ControllerAdviceBean>> advices;
    private final Map<Class<?>, ExceptionHandlerMethodResolver> resolvers = new ConcurrentHashMap<>();

    public ExceptionHandlerLookup(ApplicationContext context) {
        this.advices = SingletonSupplier.of(() -> ControllerAdviceBean.findAnnotatedBeans(context));
    }

    public static boolean isMappedTo(@Nullable Object mapped, Method method, Object bean) {
        return mapped instanceof HandlerMethod handler
                && handler.getMethod().getName().equals(method.getName())
                && handler.getMethod().getDeclaringClass().isInstance(bean);
    }

    /** Null if there is no handler, or only a catch-all. {@code arguments} are candidates for its other parameters. */
    public @Nullable ExceptionStatusPredictor find(
            Throwable exception, @Nullable Object mapped, List<Object> arguments) {
        if (!(mapped instanceof HandlerMethod handler)) {
            return null;
        }
        Class<?> type = handler.getBeanType();
        Supplier<Object> bean = () -> handler.createWithResolvedBean().getBean();
        Method method = resolver(type).resolveMethodByThrowable(exception);
        for (ControllerAdviceBean advice : advices.get()) {
            if (method == null
                    && advice.getBeanType() != null
                    && advice.isApplicableToBeanType(handler.getBeanType())) {
                type = advice.getBeanType();
                bean = advice::resolveBean;
                method = resolver(type).resolveMethodByThrowable(exception);
            }
        }
        return method == null || isCatchAll(method, resolver(type))
                ? null
                : new ExceptionHandlerMethod(bean, type, method, exception, arguments);
    }

    private ExceptionHandlerMethodResolver resolver(Class<?> type) {
        return resolvers.computeIfAbsent(type, ExceptionHandlerMethodResolver::new);
    }

    private static boolean isCatchAll(Method method, ExceptionHandlerMethodResolver resolver) {
        return Stream.of(RuntimeException.class, Exception.class, Throwable.class)
                .map(resolver::resolveMethodByExceptionType)
                .anyMatch(method::equals);
    }
}
