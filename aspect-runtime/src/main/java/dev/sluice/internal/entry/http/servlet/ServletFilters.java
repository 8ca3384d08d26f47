package dev.sluice.internal.entry.http.servlet;

import dev.sluice.CallRejectedException;
import dev.sluice.internal.entry.http.RejectionResponses;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.core.PriorityOrdered;
import org.springframework.web.context.request.ServletRequestAttributes;

/** The servlet filters that track the response, expose the request to other filters' calls and render rejections. */
public record ServletFilters(RejectionResponses rejections) {

    private static final ThreadLocal<Dispatch> CURRENT = new ThreadLocal<>();

    /** For filters that run before Spring's {@code RequestContextHolder} knows the request. */
    static @Nullable ServletRequestAttributes current() {
        Dispatch dispatch = CURRENT.get();
        return dispatch == null ? null : dispatch.attributes();
    }

    /** Runs first, even before other filters that have the highest precedence. */
    public FilterRegistrationBean<?> outermost() {
        return registered(new First(), "sluiceFirstFilter", PriorityOrdered.HIGHEST_PRECEDENCE, this::track);
    }

    /** Runs just inside Boot's observation filter, which would record an unrendered rejection as a 500. */
    public FilterRegistrationBean<?> insideObservations() {
        return registered(
                new FilterRegistrationBean<>(),
                "sluiceRejectionFilter",
                PriorityOrdered.HIGHEST_PRECEDENCE + 2,
                this::renderRejections);
    }

    private static FilterRegistrationBean<?> registered(
            FilterRegistrationBean<?> registration, String name, int order, ServletApi.Filter filter) {
        ServletApi.setFilter(registration, filter);
        registration.setName(name);
        registration.setOrder(order);
        return registration;
    }

    private void track(Object request, Object response, Object chain) throws Throwable {

        ServletResponseTracker tracker;
        if (ServletApi.attribute(request, ServletResponseTracker.ATTRIBUTE) instanceof ServletResponseTracker earlier) {
            tracker = earlier;
        } else {
            tracker = new ServletResponseTracker(request, response);
            ServletApi.setAttribute(request, ServletResponseTracker.ATTRIBUTE, tracker);
        }
        Dispatch dispatch = new Dispatch(request, response);
        CURRENT.set(dispatch);
        try {
            renderRejections(request, response, chain);
        } catch (Throwable e) {
            tracker.failed(e);
            throw e;
        } finally {
            CURRENT.remove();
            dispatch.end();
        }
        tracker.returned();
    }

    private void renderRejections(Object request, Object response, Object chain) throws Throwable {

        try {
            ServletApi.proceed(chain, request, response);
        } catch (Exception e) {
            CallRejectedException rejection = RejectionResponses.in(e);
            if (rejection == null || ServletApi.isCommitted(response)) {
                throw e;
            }
            byte[] body = rejections.render(rejection, (name, value) -> ServletApi.setHeader(response, name, value));
            ServletApi.send(response, rejection.status(), body);
        }
    }

    /** Creates the request attributes lazily, since few requests need them. */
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
