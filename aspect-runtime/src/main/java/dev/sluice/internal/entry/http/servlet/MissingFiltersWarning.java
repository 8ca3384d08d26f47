package dev.sluice.internal.entry.http.servlet;

import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.ui.ModelMap;
import org.springframework.web.context.request.WebRequest;
import org.springframework.web.context.request.WebRequestInterceptor;

/** Warns once if a test's request reaches a handler without passing Sluice's filters, which apply the {@code paths}. */
public final class MissingFiltersWarning implements WebRequestInterceptor {

    private static final Log LOG = LogFactory.getLog(MissingFiltersWarning.class);

    private final AtomicBoolean warned = new AtomicBoolean();

    @Override
    public void preHandle(WebRequest request) {
        if (request.getAttribute(ServletResponseTracker.ATTRIBUTE, WebRequest.SCOPE_REQUEST) == null
                && !warned.getAndSet(true)) {
            LOG.warn("A request did not pass Sluice's filters, so no limit or breaker applied to it by its paths."
                    + " In a test, get MockMvc from @AutoConfigureMockMvc, which adds the filters.");
        }
    }

    @Override
    public void postHandle(WebRequest request, @Nullable ModelMap model) {}

    @Override
    public void afterCompletion(WebRequest request, @Nullable Exception exception) {}
}
