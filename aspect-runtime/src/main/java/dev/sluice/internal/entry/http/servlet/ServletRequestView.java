package dev.sluice.internal.entry.http.servlet;

import dev.sluice.internal.config.address.RequestOrigin;
import dev.sluice.internal.config.expression.RequestView;
import dev.sluice.internal.config.settings.Settings;
import dev.sluice.internal.engine.pipeline.Admission;
import dev.sluice.internal.engine.pipeline.LimitStatus;
import dev.sluice.internal.entry.http.CorsHeaders;
import dev.sluice.internal.entry.http.ExceptionStatusPredictor;
import dev.sluice.internal.entry.http.HttpRequestView;
import dev.sluice.internal.entry.http.RequestCharges;
import dev.sluice.internal.entry.http.ResponseTracker;
import dev.sluice.internal.entry.http.SecurityContexts;
import dev.sluice.internal.entry.http.SocketPeerLookup;
import dev.sluice.internal.entry.http.advice.ExceptionHandlerLookup;
import dev.sluice.internal.entry.http.servlet.ServletApi.Getter;
import java.lang.reflect.Method;
import java.security.Principal;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.context.i18n.LocaleContextHolder;
import org.springframework.web.context.request.RequestAttributes;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;

/** The servlet request that a thread is serving. */
public final class ServletRequestView extends HttpRequestView {

    private static final String MAPPING = "org.springframework.web.servlet.HandlerMapping.";
    private static final String EXPOSED = CorsHeaders.class.getName();
    private static final String ROUTER = "org.springframework.web.servlet.function.RouterFunctions.";

    private final ServletRequestAttributes attributes;
    private final Object request;
    private final @Nullable Object response;
    private final RequestCharges charges;
    private final ExceptionHandlerLookup exceptionHandlers;

    // Read eagerly, since a call may end on another thread after the dispatch has finished.
    private final @Nullable Object mapped;
    private final @Nullable ResponseTracker tracker;

    ServletRequestView(
            ServletRequestAttributes attributes, Settings settings, ExceptionHandlerLookup exceptionHandlers) {
        super(settings.addresses());
        this.attributes = attributes;
        this.request = ServletApi.request(attributes);
        this.response = ServletApi.response(attributes);
        this.exceptionHandlers = exceptionHandlers;
        this.charges =
                attribute(RequestCharges.ATTRIBUTE) instanceof RequestCharges earlier ? earlier : newCharges(settings);
        this.mapped = attribute(MAPPING + "bestMatchingHandler");
        this.tracker = (ResponseTracker) attribute(ServletResponseTracker.ATTRIBUTE);
        exposeHeaders();
    }

    public static RequestView current(Settings settings, ExceptionHandlerLookup exceptionHandlers) {
        ServletRequestAttributes attributes =
                RequestContextHolder.getRequestAttributes() instanceof ServletRequestAttributes springs
                        ? springs
                        : ServletFilters.current();
        try {
            return attributes == null
                    ? RequestView.NONE
                    : new ServletRequestView(attributes, settings, exceptionHandlers);
        } catch (IllegalStateException requestIsOver) {
            return RequestView.NONE;
        }
    }

    private RequestCharges newCharges(Settings settings) {
        RequestCharges first = new RequestCharges(settings.headers());
        attributes.setAttribute(RequestCharges.ATTRIBUTE, first, RequestAttributes.SCOPE_REQUEST);
        return first;
    }

    /** Headers are set now, since the handler may commit the response. */
    @Override
    public Admission report(Admission admission) {
        List<LimitStatus> limits = admission.limits();
        Admission labelled = charges.add(admission, limits);
        if (!limits.isEmpty() && response != null && isBeingServed()) {
            charges.headers.write(name -> List.of(), (name, value) -> ServletApi.setHeader(response, name, value));
        }
        return labelled;
    }

    /** Runs once per request, at the first guarded call after CORS has allowed the origin. */
    private void exposeHeaders() {
        if (response != null
                && ServletApi.hasHeader(response, CorsHeaders.ALLOW_ORIGIN)
                && attribute(EXPOSED) == null) {
            attributes.setAttribute(EXPOSED, true, RequestAttributes.SCOPE_REQUEST);
            ServletCors.exposeHeaders(response);
        }
    }

    @Override
    public int status() {
        return response != null && isBeingServed() ? ServletApi.status(response) : 200;
    }

    @Override
    protected RequestCharges charges() {
        return charges;
    }

    @Override
    protected @Nullable ResponseTracker response() {
        return tracker;
    }

    @Override
    public boolean isMappedTo(Method method, Object bean) {
        return ExceptionHandlerLookup.isMappedTo(mapped, method, bean);
    }

    @Override
    protected @Nullable ExceptionStatusPredictor exceptionStatusOf(Throwable exception) {
        boolean canHandle = tracker != null ? tracker.isOpen() : isBeingServed();
        return !canHandle || mapped == null || response == null || ServletApi.isCommitted(response)
                ? null
                : exceptionHandlers.find(
                        exception,
                        mapped,
                        List.of(
                                request,
                                ServletApi.attributes(request, null),
                                LocaleContextHolder.getLocale(),
                                mapped));
    }

    /** The container reuses its request objects, so only a copy lasts. */
    @Override
    public RequestView retained() {
        return reportingCopy();
    }

    /** An admission can finish after its request, when the container has reused the response for another. */
    @Override
    protected boolean isBeingServed() {
        try {
            return charges.equals(attribute(RequestCharges.ATTRIBUTE));
        } catch (IllegalStateException requestIsOver) {
            return false;
        }
    }

    @Override
    protected RequestOrigin origin(String forwardedHeader) {
        Object original = ServletApi.unwrap(request);
        List<String> forwarded = ServletApi.headers(original, forwardedHeader);
        RequestOrigin origin = SocketPeerLookup.of(original, forwarded);
        return origin != null ? origin : new RequestOrigin(Getter.REMOTE_ADDRESS.text(original), forwarded);
    }

    @Override
    protected @Nullable Principal user() {
        // A call from a filter may see the request without Spring Security's wrapper, and so without a principal.
        return Getter.PRINCIPAL.of(request) instanceof Principal principal ? principal : SecurityContexts.user();
    }

    @Override
    protected String method() {
        return Getter.METHOD.text(request);
    }

    @Override
    protected String rawPath() {
        return ServletApi.path(request);
    }

    @Override
    protected String rawQuery() {
        return Getter.QUERY.text(request);
    }

    @Override
    protected List<String> headerNames() {
        return ServletApi.headerNames(request);
    }

    @Override
    protected List<String> headers(String name) {
        return ServletApi.headers(request, name);
    }

    @Override
    protected @Nullable Object route() {
        return attribute(MAPPING + "bestMatchingPattern");
    }

    @Override
    protected @Nullable Object pathVariables() {
        Object ofRouter = attribute(ROUTER + "uriTemplateVariables");
        return ofRouter != null ? ofRouter : attribute(MAPPING + "uriTemplateVariables");
    }

    private @Nullable Object attribute(String name) {
        return attributes.getAttribute(name, RequestAttributes.SCOPE_REQUEST);
    }
}
