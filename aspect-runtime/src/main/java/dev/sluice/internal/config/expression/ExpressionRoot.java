package dev.sluice.internal.config.expression;

import dev.sluice.internal.config.expression.RequestView.Part;
import java.util.AbstractMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The root object of expressions. Public so that SpEL can compile them. */
public final class ExpressionRoot {

    static final Map<String, Part> VALUES =
            Map.of("ip", Part.IP, "user", Part.USER, "method", Part.METHOD, "path", Part.PATH, "route", Part.ROUTE);
    static final Map<String, Part> MAPS = Map.of(
            "header",
            Part.HEADER,
            "query",
            Part.QUERY,
            "cookie",
            Part.COOKIE,
            "pathVar",
            Part.PATH_VAR,
            "responseHeader",
            Part.RESPONSE_HEADER);
    static final String NAMES = "ip, user, method, path, route, header['…'], query['…'], cookie['…'] and pathVar['…']";

    private final Call call;

    ExpressionRoot(Call call) {
        this.call = call;
    }

    public @Nullable String getIp() {
        return call.request().get(Part.IP, "");
    }

    public @Nullable String getUser() {
        return call.request().get(Part.USER, "");
    }

    public @Nullable String getMethod() {
        return call.request().get(Part.METHOD, "");
    }

    public @Nullable String getPath() {
        return call.request().get(Part.PATH, "");
    }

    public @Nullable String getRoute() {
        return call.request().get(Part.ROUTE, "");
    }

    public int getStatus() {
        return call.request().status();
    }

    public Map<String, String> getHeader() {
        return lookup(Part.HEADER);
    }

    public Map<String, String> getQuery() {
        return lookup(Part.QUERY);
    }

    public Map<String, String> getCookie() {
        return lookup(Part.COOKIE);
    }

    public Map<String, String> getPathVar() {
        return lookup(Part.PATH_VAR);
    }

    public Map<String, String> getResponseHeader() {
        return lookup(Part.RESPONSE_HEADER);
    }

    public @Nullable Tokens getTokens() {
        return call.request().tokens();
    }

    private Map<String, String> lookup(Part part) {
        return new AbstractMap<>() {
            @Override
            public @Nullable String get(Object name) {
                return call.request().get(part, String.valueOf(name));
            }

            @Override
            public boolean containsKey(Object name) {
                return get(name) != null;
            }

            @Override
            public Set<Map.Entry<String, String>> entrySet() {
                throw new UnsupportedOperationException("Ask for one value by its name, as in header['X-Api-Key']");
            }
        };
    }
}
