package dev.sluice.internal.gateway;

import dev.sluice.internal.config.expression.ExpressionScope;
import dev.sluice.internal.config.plan.EntryPoint;
import dev.sluice.internal.config.plan.FallbackCauses;
import dev.sluice.internal.config.settings.TextParser;
import java.util.List;
import java.util.regex.Pattern;
import org.springframework.cloud.gateway.route.Route;

/** A route as an entry point. Its name is the route's id or, without one, its bean's name and its position there. */
public final class RouteEntryPoint implements EntryPoint {

    /** The id that the gateway generates for a route without one. It differs on each instance. */
    private static final Pattern RANDOM_ID = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

    final Route route;
    final long position;
    private final String bean;
    private final String name;

    RouteEntryPoint(Route route, String bean, long position) {
        this.route = route;
        this.position = position;
        this.bean = bean;
        this.name = RANDOM_ID.matcher(route.getId()).matches()
                ? TextParser.dashed(bean) + "-" + (position + 1)
                : route.getId();
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public String identity() {
        return bean + " " + name;
    }

    @Override
    public List<ExpressionScope.Variable> parameters() {
        return List.of();
    }

    @Override
    public boolean guardsRequests() {
        return true;
    }

    @Override
    public boolean seesTokens() {
        return true;
    }

    @Override
    public String checkFallback(String fallback, FallbackCauses causes) {
        return FallbackPaths.parse(fallback);
    }

    @Override
    public String toString() {
        return "route " + name;
    }
}
