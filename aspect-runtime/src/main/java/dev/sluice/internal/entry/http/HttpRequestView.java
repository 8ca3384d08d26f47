package dev.sluice.internal.entry.http;

import dev.sluice.internal.config.address.ClientAddressResolver;
import dev.sluice.internal.config.address.RequestOrigin;
import dev.sluice.internal.config.expression.RequestView;
import dev.sluice.internal.engine.Outcome;
import dev.sluice.internal.engine.pipeline.Admission;
import dev.sluice.internal.engine.pipeline.Permit;
import java.lang.reflect.Method;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.security.Principal;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.util.CollectionUtils;
import org.springframework.util.StringUtils;

/** An HTTP request. Subclasses supply the raw parts, and this class interprets them alike on every web stack. */
public abstract class HttpRequestView implements RequestView {

    private static final Pattern MATRIX_PARAMETERS = Pattern.compile(";[^/]*");

    private final ClientAddressResolver addresses;

    protected HttpRequestView(ClientAddressResolver addresses) {
        this.addresses = addresses;
    }

    /** The peer's address and the forwarded header, as they were before the server or Spring rewrote them. */
    protected abstract RequestOrigin origin(String forwardedHeader);

    /** The user whom the request has now. Null if it is anonymous, or is outside Spring Security's filters. */
    protected abstract @Nullable Principal user();

    protected abstract String method();

    /** The path within the application: without the context path or a forwarded prefix. */
    protected abstract String rawPath();

    protected abstract @Nullable String rawQuery();

    protected abstract List<String> headerNames();

    protected abstract List<String> headers(String name);

    protected abstract @Nullable Object route();

    protected abstract @Nullable Object pathVariables();

    /** May be null until a limit has charged the request. */
    protected abstract @Nullable RequestCharges charges();

    /** Whether this is a browser's question about CORS. One with credentials is not, and could be a guess at them. */
    public final boolean isPreflight() {
        return method().equals("OPTIONS")
                && isCrossOrigin()
                && !headers("Access-Control-Request-Method").isEmpty()
                && headers("Authorization").isEmpty();
    }

    /** Whether the request may come from another origin's script. */
    public final boolean isCrossOrigin() {
        return !headers("Origin").isEmpty();
    }

    @Override
    public final boolean hasPaid(String limit) {
        RequestCharges charges = charges();
        return charges != null && charges.hasPaid(limit);
    }

    @Override
    public final boolean hasPaidByPath(String limit) {
        RequestCharges charges = charges();
        return charges != null && charges.hasPaidByPath(limit);
    }

    /** Adds the admission's balances to the response's headers. For the result, see {@link RateLimitHeaders#add}. */
    public Admission report(Admission admission) {
        return admission;
    }

    /** Null if the response is not tracked, as in a test without filters. */
    protected @Nullable ResponseTracker response() {
        return null;
    }

    /** Null unless the exception has an exception handler, other than a catch-all, that can still respond. */
    protected @Nullable ExceptionStatusPredictor exceptionStatusOf(Throwable exception) {
        return null;
    }

    /** Sets how exceptions map to statuses, for a protocol such as GraphQL that reports errors in the body. */
    public final void classifyExceptionsBy(Function<Throwable, OptionalInt> classifier) {
        ResponseTracker response = response();
        if (response != null) {
            response.classifier = classifier;
        }
    }

    /** The real outcome if a later stage of the route sent a refusal or a fallback; otherwise {@code response}. */
    protected Outcome realOutcome(Outcome response) {
        return response;
    }

    /** Takes over a refused call's limits, if the fallback is part of the same call, as a route's is. */
    public boolean settlesAfterFallback(Permit limits) {
        return false;
    }

    /** Whether the request was mapped to this method, as opposed to other code calling the method. */
    public boolean isMappedTo(Method method, Object bean) {
        return false;
    }

    protected boolean isBeingServed() {
        return false;
    }

    /** A snapshot that stays valid after the request has ended. It writes no headers. */
    public RequestView copy() {
        return new RequestSnapshot(this, addresses, false);
    }

    /** A snapshot that passes admissions on to this request, for its headers. */
    protected final RequestView reportingCopy() {
        return new RequestSnapshot(this, addresses, true);
    }

    @Override
    public final @Nullable String get(Part part, String name) {
        return switch (part) {
            case IP -> addresses.of(origin(addresses.header()), true);
            case ADDRESS -> addresses.of(origin(addresses.header()), false);
            case USER -> name(principal());
            case RAW_PATH -> rawPath();
            case METHOD -> method();
            case PATH -> normalized(decodedPath());
            case PATH_AS_SENT -> decodedPath();
            case ROUTE -> Objects.toString(route(), null);
            case HEADER -> CollectionUtils.firstElement(headers(name));
            case QUERY -> find(name, rawQuery(), "&", HttpRequestView::decode);
            case COOKIE ->
                find(
                        name,
                        String.join(";", headers("Cookie")),
                        ";",
                        text -> text.strip().replace("\"", ""));
            case PATH_VAR ->
                pathVariables() instanceof Map<?, ?> values ? Objects.toString(values.get(name), null) : null;
            case RESPONSE_HEADER -> responseHeader(name);
        };
    }

    /** Spring Security forgets the user when its filters return, so an expression after that gets the one noted earlier. */
    @Override
    public final @Nullable Principal principal() {
        Principal user = user();
        ResponseTracker response = user == null ? response() : null;
        return response == null ? user : response.user;
    }

    private static @Nullable String name(@Nullable Principal user) {
        return user == null ? null : user.getName();
    }

    private @Nullable String responseHeader(String name) {
        ResponseTracker response = response();
        return response == null ? null : response.header(name);
    }

    private String decodedPath() {
        return decode(MATRIX_PARAMETERS.matcher(rawPath()).replaceAll("").replace("+", "%2B"));
    }

    /** Removes empty and dot segments, so that {@code /a//b/} and {@code /a/./b} share a key with {@code /a/b}. */
    private static String normalized(String path) {
        if (path.startsWith("/") && !path.endsWith("/") && !path.contains("//") && !path.contains("/.")) {
            return path;
        }
        Deque<String> segments = new ArrayDeque<>();
        for (String segment : path.split("/", -1)) {
            if (segment.equals("..")) {
                segments.pollLast();
            } else if (!segment.isEmpty() && !segment.equals(".")) {
                segments.add(segment);
            }
        }
        return "/" + String.join("/", segments);
    }

    private static @Nullable String find(
            String name, @Nullable String pairs, String separator, UnaryOperator<String> decoder) {
        for (String pair : StringUtils.delimitedListToStringArray(pairs, separator)) {
            int equals = pair.indexOf('=');
            if (equals > 0 && decoder.apply(pair.substring(0, equals)).equals(name)) {
                return decoder.apply(pair.substring(equals + 1));
            }
        }
        return null;
    }

    private static String decode(String text) {
        try {
            return URLDecoder.decode(text, StandardCharsets.UTF_8);
        } catch (IllegalArgumentException malformed) {
            return text;
        }
    }
}
