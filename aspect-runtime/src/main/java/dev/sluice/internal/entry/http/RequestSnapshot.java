package dev.sluice.internal.entry.http;

import dev.sluice.internal.config.address.ClientAddressResolver;
import dev.sluice.internal.config.address.RequestOrigin;
import dev.sluice.internal.config.expression.RequestView;
import dev.sluice.internal.engine.pipeline.Admission;
import java.security.Principal;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A copy of what expressions can read from a request, for use on other threads and after the request has ended. */
final class RequestSnapshot extends HttpRequestView {

    private final HttpRequestView original;
    private final Thread thread = Thread.currentThread();
    private final boolean reports;
    private final RequestOrigin origin;
    private final @Nullable Principal user;
    private final String method;
    private final String rawPath;
    private final @Nullable String rawQuery;
    private final Map<String, List<String>> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final @Nullable Object route;
    private final @Nullable Object pathVariables;

    /** @param reports whether the calls that read this copy still count for the response's headers */
    RequestSnapshot(HttpRequestView request, ClientAddressResolver addresses, boolean reports) {
        super(addresses);
        this.reports = reports;
        original = request;
        origin = request.origin(addresses.header());
        user = request.user();
        method = request.method();
        rawPath = request.rawPath();
        rawQuery = request.rawQuery();
        request.headerNames().forEach(name -> headers.put(name, request.headers(name)));
        route = request.route();
        pathVariables = request.pathVariables();
    }

    @Override
    public RequestView copy() {
        return this;
    }

    @Override
    public Admission report(Admission admission) {
        return reports ? original.report(admission) : admission;
    }

    @Override
    public RequestView liveIfPossible() {
        return Thread.currentThread().equals(thread) && original.isBeingServed() ? original : this;
    }

    @Override
    protected @Nullable RequestCharges charges() {
        return original.charges();
    }

    @Override
    protected @Nullable ResponseTracker response() {
        return original.response();
    }

    @Override
    protected @Nullable ExceptionStatusPredictor exceptionStatusOf(Throwable exception) {
        return original.exceptionStatusOf(exception);
    }

    @Override
    protected RequestOrigin origin(String forwardedHeader) {
        return origin;
    }

    @Override
    protected @Nullable Principal user() {
        return user;
    }

    @Override
    protected String method() {
        return method;
    }

    @Override
    protected String rawPath() {
        return rawPath;
    }

    @Override
    protected @Nullable String rawQuery() {
        return rawQuery;
    }

    @Override
    protected List<String> headerNames() {
        return List.copyOf(headers.keySet());
    }

    @Override
    protected List<String> headers(String name) {
        return headers.getOrDefault(name, List.of());
    }

    @Override
    protected @Nullable Object route() {
        return route;
    }

    @Override
    protected @Nullable Object pathVariables() {
        return pathVariables;
    }
}
