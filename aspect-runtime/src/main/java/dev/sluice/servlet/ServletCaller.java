package dev.sluice.servlet;

import dev.sluice.http.Arrival;
import dev.sluice.http.Arrivals;
import dev.sluice.http.ClientAddresses;
import dev.sluice.http.QuotaReport;
import dev.sluice.http.WebCaller;
import dev.sluice.pipeline.Caller;
import dev.sluice.pipeline.Limit;
import dev.sluice.servlet.ServletApi.Getter;
import dev.sluice.settings.Settings;
import dev.sluice.store.Quota;
import dev.sluice.store.Standing;
import java.security.Principal;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.web.context.request.RequestAttributes;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;

/** The servlet request that a thread is serving. */
final class ServletCaller extends WebCaller {

    private static final String MAPPING = "org.springframework.web.servlet.HandlerMapping.";
    private static final String ROUTER = "org.springframework.web.servlet.function.RouterFunctions.";

    private final ServletRequestAttributes attributes;
    private final Object request;
    private final QuotaReport report;

    private ServletCaller(ServletRequestAttributes attributes, QuotaReport report, ClientAddresses addresses) {
        super(addresses);
        this.attributes = attributes;
        this.request = ServletApi.request(attributes);
        this.report = report;
    }

    static Caller current(Settings settings) {
        if (!(RequestContextHolder.getRequestAttributes() instanceof ServletRequestAttributes attributes)) {
            return Caller.NOBODY;
        }
        try {
            if (attributes.getAttribute(REPORT, RequestAttributes.SCOPE_REQUEST) instanceof QuotaReport report) {
                return new ServletCaller(attributes, report, settings.addresses());
            }
            QuotaReport report = new QuotaReport(settings.headers());
            attributes.setAttribute(REPORT, report, RequestAttributes.SCOPE_REQUEST);
            return new ServletCaller(attributes, report, settings.addresses());
        } catch (IllegalStateException requestIsOver) {
            return Caller.NOBODY;
        }
    }

    /** Headers are set now, since the handler may commit the response. */
    @Override
    public String report(Limit limit, Quota quota, Standing standing, boolean paid) {
        String label = report.add(limit, quota, standing, paid);
        if (isActive()) {
            report.write(name -> List.of(), (name, value) -> ServletApi.setHeader(attributes, name, value));
        }
        return label;
    }

    @Override
    public int status() {
        return isActive() ? ServletApi.status(attributes) : 200;
    }

    /** A decision can outlast its request, whose response the container then gives to another. */
    private boolean isActive() {
        try {
            return attribute(REPORT) != null;
        } catch (IllegalStateException requestIsOver) {
            return false;
        }
    }

    @Override
    protected Arrival arrival(String forwardedHeader) {
        Object original = ServletApi.unwrap(request);
        List<String> forwarded = ServletApi.headers(original, forwardedHeader);
        Arrival arrival = Arrivals.of(original, forwarded);
        return arrival != null ? arrival : new Arrival(Getter.REMOTE_ADDRESS.text(original), forwarded);
    }

    @Override
    protected @Nullable String user() {
        return Getter.PRINCIPAL.of(request) instanceof Principal principal ? principal.getName() : null;
    }

    @Override
    protected String method() {
        return Getter.METHOD.text(request);
    }

    @Override
    protected String rawPath() {
        String uri = Getter.URI.text(request);
        return uri.substring(
                Math.min(uri.length(), Getter.CONTEXT_PATH.text(request).length()));
    }

    @Override
    protected String rawQuery() {
        return Getter.QUERY.text(request);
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
