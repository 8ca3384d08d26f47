package dev.sluice.internal.entry.http.servlet;

import dev.sluice.internal.entry.http.CorsHeaders;
import dev.sluice.internal.entry.http.RequestCharges;
import org.jspecify.annotations.Nullable;
import org.springframework.ui.ModelMap;
import org.springframework.web.context.request.NativeWebRequest;
import org.springframework.web.context.request.WebRequest;
import org.springframework.web.context.request.WebRequestInterceptor;

/** Exposes the rate-limit headers again, since Spring 7's CORS handling replaces what an earlier filter has exposed. */
public final class ExposeHeadersInterceptor implements WebRequestInterceptor {

    @Override
    public void preHandle(WebRequest request) {
        Object response = request instanceof NativeWebRequest servlet ? servlet.getNativeResponse() : null;
        if (response != null
                && request.getAttribute(RequestCharges.ATTRIBUTE, WebRequest.SCOPE_REQUEST) != null
                && ServletApi.hasHeader(response, CorsHeaders.ALLOW_ORIGIN)) {
            ServletCors.exposeHeaders(response);
        }
    }

    @Override
    public void postHandle(WebRequest request, @Nullable ModelMap model) {}

    @Override
    public void afterCompletion(WebRequest request, @Nullable Exception exception) {}
}
