package dev.sluice.servlet;

import dev.sluice.CallRejectedException;
import dev.sluice.http.Rejections;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.core.PriorityOrdered;
import org.springframework.web.context.request.ServletRequestAttributes;

/** A servlet filter that tells calls when their response has ended, and serves the calls that other filters make. */
record RequestFilter(Rejections rejections) {

    private static final ThreadLocal<Dispatch> CURRENT = new ThreadLocal<>();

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
            FilterRegistrationBean<?> registration, String name, int order, ServletApi.Filter filter) {
        ServletApi.setFilter(registration, filter);
        registration.setName(name);
        registration.setOrder(order);
        return registration;
    }

    private void watch(Object request, Object response, Object chain) throws Throwable {

        ServletResponseWatcher watcher;
        if (ServletApi.attribute(request, ServletResponseWatcher.ATTRIBUTE) instanceof ServletResponseWatcher earlier) {
            watcher = earlier;
        } else {
            watcher = new ServletResponseWatcher(request, response);
            ServletApi.setAttribute(request, ServletResponseWatcher.ATTRIBUTE, watcher);
        }
        Dispatch dispatch = new Dispatch(request, response);
        CURRENT.set(dispatch);
        try {
            answer(request, response, chain);
        } catch (Throwable e) {
            watcher.failed(e);
            throw e;
        } finally {
            CURRENT.remove();
            dispatch.end();
        }
        watcher.returned();
    }

    private void answer(Object request, Object response, Object chain) throws Throwable {

        try {
            ServletApi.proceed(chain, request, response);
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
