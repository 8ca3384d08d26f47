package dev.sluice.web;

import dev.sluice.CallRejectedException;
import dev.sluice.http.Rejections;
import java.util.stream.Stream;
import org.springframework.context.ApplicationContext;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.OrderUtils;
import org.springframework.http.ResponseEntity;
import org.springframework.util.ReflectionUtils;
import org.springframework.web.bind.annotation.ControllerAdvice;
import org.springframework.web.bind.annotation.ExceptionHandler;

/**
 * Renders rejections that controllers throw.
 *
 * <p>Spring asks advices in order and takes the first with any handler that matches. So there is one for each
 * exception, which comes first, ahead of any catch-all, unless the application names that exception itself.
 */
abstract class RejectionAdvice implements Ordered {

    private final Class<? extends CallRejectedException> type;
    private final ApplicationContext beans;
    private final Rejections rejections;

    RejectionAdvice(Class<? extends CallRejectedException> type, ApplicationContext beans) {
        this.type = type;
        this.beans = beans;
        this.rejections = beans.getBean(Rejections.class);
    }

    @Override
    public int getOrder() {

        return Stream.of(beans.getBeanNamesForAnnotation(ControllerAdvice.class))
                .map(beans::getType)
                .filter(advice -> advice != null && !RejectionAdvice.class.isAssignableFrom(advice) && names(advice))
                .mapToInt(advice -> OrderUtils.getOrder(advice, Ordered.LOWEST_PRECEDENCE))
                .max()
                .orElse(Ordered.HIGHEST_PRECEDENCE);
    }

    private boolean names(Class<?> advice) {
        return Stream.of(ReflectionUtils.getAllDeclaredMethods(advice)).anyMatch(method -> {
            ExceptionHandler handler = AnnotatedElementUtils.findMergedAnnotation(method, ExceptionHandler.class);
            return handler != null
                    && Stream.<Class<?>>of(handler.value().length > 0 ? handler.value() : method.getParameterTypes())
                            .anyMatch(named -> named == type || named == CallRejectedException.class);
        });
    }

    final ResponseEntity<byte[]> render(CallRejectedException rejection) {
        ResponseEntity.BodyBuilder response = ResponseEntity.status(rejection.status());
        return response.body(rejections.render(rejection, response::header));
    }
}
