package dev.sluice.internal.config.expression;

import dev.sluice.internal.config.address.AddressRanges;
import dev.sluice.internal.config.expression.RequestView.Part;
import java.util.AbstractMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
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
    static final String NAMES =
            "ip, user, method, path, route, header['…'], query['…'], cookie['…'], pathVar['…'], claim['…'], hasRole('…') and ipIn('…')";

    private final Call call;
    private final Roles roles;

    ExpressionRoot(Call call, Roles roles) {
        this.call = call;
        this.roles = roles;
    }

    static boolean isMap(String name) {
        return MAPS.containsKey(name) || name.equals("claim");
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

    public Map<String, Object> getClaim() {
        return byName(name -> Claims.of(call.request().principal(), name));
    }

    public boolean hasRole(String role) {
        return roles.has(call.request().principal(), role);
    }

    public boolean ipIn(@Nullable String... ranges) {
        return AddressRanges.contain(ranges, call.request().get(Part.ADDRESS, ""));
    }

    private Map<String, String> lookup(Part part) {
        return byName(name -> call.request().get(part, name));
    }

    private static <T> Map<String, T> byName(Function<String, @Nullable T> values) {
        return new AbstractMap<>() {
            @Override
            public @Nullable T get(Object name) {
                return values.apply(String.valueOf(name));
            }

            @Override
            public boolean containsKey(Object name) {
                return get(name) != null;
            }

            @Override
            public Set<Map.Entry<String, T>> entrySet() {
                throw new UnsupportedOperationException("Ask for one value by its name, as in header['X-Api-Key']");
            }
        };
    }
}
