package dev.sluice.internal.entry.http.servlet;

import dev.sluice.CallRejectedException;
import dev.sluice.internal.config.settings.PathStage;
import dev.sluice.internal.entry.http.RejectionResponses;
import java.io.IOException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.core.PriorityOrdered;
import org.springframework.web.context.request.ServletRequestAttributes;

/** Sluice's servlet filters. They track the response, render rejections, and apply the rules that have paths. */
public record ServletFilters(RejectionResponses rejections) {

    private static final ThreadLocal<Dispatch> CURRENT = new ThreadLocal<>();
    private static final ServletApi.Filter PROCEED =
            (request, response, chain) -> ServletApi.proceed(chain, request, response);

    /** For filters that run before Spring's {@code RequestContextHolder} knows the request. */
    static @Nullable ServletRequestAttributes current() {
        Dispatch dispatch = CURRENT.get();
        return dispatch == null ? null : dispatch.attributes();
    }

    static @Nullable ServletResponseTracker currentTracker() {
        Dispatch dispatch = CURRENT.get();
        return dispatch == null
                ? null
                : (ServletResponseTracker) ServletApi.attribute(dispatch.request, ServletResponseTracker.ATTRIBUTE);
    }

    /** Runs first, even before other filters that have the highest precedence. */
    public FilterRegistrationBean<?> outermost() {
        return registered(new First(), "sluiceFirstFilter", PriorityOrdered.HIGHEST_PRECEDENCE, this::track);
    }

    /** Runs just inside Boot's observation filter, which would record an unrendered rejection as a 500. */
    public FilterRegistrationBean<?> insideObservations(Supplier<ServletPathFilter> paths) {
        ServletApi.Filter beforeSecurity =
                (request, response, chain) -> paths.get().doFilter(PathStage.BEFORE_SECURITY, request, response, chain);
        return registered(
                new FilterRegistrationBean<>(),
                "sluiceRejectionFilter",
                PriorityOrdered.HIGHEST_PRECEDENCE + 2,
                (request, response, chain) -> renderRejections(beforeSecurity, request, response, chain));
    }

    public static FilterRegistrationBean<?> afterSecurity(Supplier<ServletPathFilter> paths, int securityOrder) {
        return registered(
                new FilterRegistrationBean<>(),
                "sluicePathFilter",
                securityOrder == PriorityOrdered.LOWEST_PRECEDENCE ? securityOrder : securityOrder + 1,
                (request, response, chain) -> paths.get().doFilter(PathStage.AFTER_SECURITY, request, response, chain));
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
            renderRejections(PROCEED, request, response, chain);
        } catch (Throwable e) {
            tracker.failed(e);
            throw e;
        } finally {
            CURRENT.remove();
            dispatch.end();
        }
        tracker.returned();
    }

    private void renderRejections(ServletApi.Filter inner, Object request, Object response, Object chain)
            throws Throwable {
        try {
            inner.doFilter(request, response, chain);
        } catch (Exception e) {
            CallRejectedException rejection = RejectionResponses.in(e);
            if (rejection == null || ServletApi.isCommitted(response)) {
                throw e;
            }
            send(rejections, rejection, response);
        }
    }

    static void send(RejectionResponses rejections, CallRejectedException rejection, Object response)
            throws IOException {
        byte[] body = rejections.render(rejection, (name, value) -> ServletApi.setHeader(response, name, value));
        ServletApi.send(response, rejection.status(), body);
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
