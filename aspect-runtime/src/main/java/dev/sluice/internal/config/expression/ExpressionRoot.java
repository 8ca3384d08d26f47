package dev.sluice.internal.config.expression;

import dev.sluice.internal.config.expression.RequestView.Fact;
import java.util.AbstractMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The root object of expressions. Public so that SpEL can compile them. */
public final class ExpressionRoot {

    static final Map<String, Fact> VALUES =
            Map.of("ip", Fact.IP, "user", Fact.USER, "method", Fact.METHOD, "path", Fact.PATH, "route", Fact.ROUTE);
    static final Map<String, Fact> MAPS =
            Map.of("header", Fact.HEADER, "query", Fact.QUERY, "cookie", Fact.COOKIE, "pathVar", Fact.PATH_VAR);
    static final String NAMES = "ip, user, method, path, route, header['…'], query['…'], cookie['…'] and pathVar['…']";

    private final Call call;

    ExpressionRoot(Call call) {
        this.call = call;
    }

    public @Nullable String getIp() {
        return call.caller().get(Fact.IP, "");
    }

    public @Nullable String getUser() {
        return call.caller().get(Fact.USER, "");
    }

    public @Nullable String getMethod() {
        return call.caller().get(Fact.METHOD, "");
    }

    public @Nullable String getPath() {
        return call.caller().get(Fact.PATH, "");
    }

    public @Nullable String getRoute() {
        return call.caller().get(Fact.ROUTE, "");
    }

    public int getStatus() {
        return call.caller().status();
    }

    public Map<String, String> getHeader() {
        return lookup(Fact.HEADER);
    }

    public Map<String, String> getQuery() {
        return lookup(Fact.QUERY);
    }

    public Map<String, String> getCookie() {
        return lookup(Fact.COOKIE);
    }

    public Map<String, String> getPathVar() {
        return lookup(Fact.PATH_VAR);
    }

    private Map<String, String> lookup(Fact fact) {
        return new AbstractMap<>() {
            @Override
            public @Nullable String get(Object name) {
                return call.caller().get(fact, String.valueOf(name));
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
