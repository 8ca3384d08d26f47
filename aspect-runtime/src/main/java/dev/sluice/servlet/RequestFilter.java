package dev.sluice.servlet;

import dev.sluice.CallRejectedException;
import dev.sluice.http.Rejections;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.core.PriorityOrdered;
import org.springframework.web.context.request.ServletRequestAttributes;

/** A servlet filter that tells calls when their response has ended, and serves the calls that other filters make. */
final class RequestFilter {

    private static final ThreadLocal<Dispatch> CURRENT = new ThreadLocal<>();

    private final Rejections rejections;

    RequestFilter(Rejections rejections) {
        this.rejections = rejections;
    }

    /** For filters that run before Spring's {@code RequestContextHolder} knows the request. */
    static @Nullable ServletRequestAttributes current() {
        Dispatch dispatch = CURRENT.get();
        return dispatch == null ? null : dispatch.attributes();
    }

    /** Ahead even of other filters at the highest precedence. */
    FilterRegistrationBean<?> outermost() {
        return registered(new First(), "sluiceFirstFilter", PriorityOrdered.HIGHEST_PRECEDENCE, this::watch);
    }

    /** Just inside Boot's observation filter, which would record a refusal that passed it as a 500. */
    FilterRegistrationBean<?> insideObservations() {
        return registered(
                new FilterRegistrationBean<>(),
                "sluiceRejectionFilter",
                PriorityOrdered.HIGHEST_PRECEDENCE + 2,
                this::answer);
    }

    private static FilterRegistrationBean<?> registered(
            FilterRegistrationBean<?> registration, String name, int order, Implementations.Body doFilter) {
        ServletApi.setFilter(registration, Map.of("doFilter", doFilter));
        registration.setName(name);
        registration.setOrder(order);
        return registration;
    }

    private void watch(Object[] arguments) throws Throwable {
        Object request = arguments[0];
        ServletResponseWatcher watcher;
        if (ServletApi.attribute(request, ServletResponseWatcher.ATTRIBUTE) instanceof ServletResponseWatcher earlier) {
            watcher = earlier;
        } else {
            watcher = new ServletResponseWatcher(request, arguments[1]);
            ServletApi.setAttribute(request, ServletResponseWatcher.ATTRIBUTE, watcher);
        }
        Dispatch dispatch = new Dispatch(request, arguments[1]);
        CURRENT.set(dispatch);
        try {
            answer(arguments);
        } catch (Throwable e) {
            watcher.failed(e);
            throw e;
        } finally {
            CURRENT.remove();
            dispatch.end();
        }
        watcher.returned();
    }

    private void answer(Object[] arguments) throws Throwable {
        Object response = arguments[1];
        try {
            ServletApi.proceed(arguments[2], arguments[0], response);
        } catch (Exception e) {
            CallRejectedException rejection = Rejections.in(e);
            if (rejection == null || ServletApi.isCommitted(response)) {
                throw e;
            }
            byte[] body = rejections.render(rejection, (name, value) -> ServletApi.setHeader(response, name, value));
            ServletApi.send(response, rejection.status(), body);
        }
    }

    /** Few requests need its attributes, so they are made on demand. */
    private static final class Dispatch {
        private final Object request;
        private final Object response;
        private @Nullable ServletRequestAttributes attributes;

        Dispatch(Object request, Object response) {
            this.request = request;
            this.response = response;
        }

        ServletRequestAttributes attributes() {
            if (attributes == null) {
                attributes = ServletApi.attributes(request, response);
            }
            return attributes;
        }

        void end() {
            if (attributes != null) {
                attributes.requestCompleted();
            }
        }
    }

    @SuppressWarnings("rawtypes") // A type argument would name the servlet API.
    private static final class First extends FilterRegistrationBean implements PriorityOrdered {}
}
