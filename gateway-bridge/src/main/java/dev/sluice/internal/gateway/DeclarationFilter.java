package dev.sluice.internal.gateway;

import dev.sluice.annotation.RateLimited;
import dev.sluice.internal.config.settings.MisconfigurationException;
import dev.sluice.internal.config.settings.Origin;
import dev.sluice.internal.config.settings.Source;
import dev.sluice.internal.config.settings.TextParser;
import dev.sluice.internal.config.settings.TimeParser;
import java.lang.annotation.Annotation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.cloud.gateway.filter.GatewayFilter;
import org.springframework.cloud.gateway.filter.GatewayFilterChain;
import org.springframework.cloud.gateway.filter.OrderedGatewayFilter;
import org.springframework.cloud.gateway.support.NameUtils;
import org.springframework.context.ApplicationContext;
import org.springframework.util.StringUtils;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/**
 * A placeholder that carries the arguments of a {@code RateLimited} or {@code CircuitProtected} filter until its route
 * is planned. With Sluice disabled it stays, and does nothing. Not {@code Ordered}, so its position gives its order.
 *
 * @param serial rises with each filter made; the gateway makes a route's default filters before its own
 */
public record DeclarationFilter(Class<? extends Annotation> kind, Map<String, Object> arguments, long serial)
        implements GatewayFilter {

    /** The name of a bean that exists only while Sluice guards routes. */
    public static final String BRIDGE = "sluiceRouteBridge";

    private static final String SHORTCUT = TextParser.canonical(NameUtils.GENERATED_NAME_PREFIX);
    private static final AtomicLong SERIALS = new AtomicLong();

    public DeclarationFilter(Class<? extends Annotation> kind, Map<String, Object> arguments) {
        this(kind, arguments, SERIALS.incrementAndGet());
    }

    /** Unwraps any {@code OrderedGatewayFilter}s. Null if the filter inside is not Sluice's. */
    static @Nullable DeclarationFilter in(GatewayFilter filter) {
        if (filter instanceof OrderedGatewayFilter ordered) {
            return in(ordered.getDelegate());
        }
        return filter instanceof DeclarationFilter declaring ? declaring : null;
    }

    boolean isLimit() {
        return kind == RateLimited.class;
    }

    Source source(RouteEntryPoint route) {
        String location = "the filter " + kind.getSimpleName() + " of " + route;
        Map<String, String> attributes = Stream.of(kind.getDeclaredMethods())
                .map(attribute -> TextParser.dashed(attribute.getName()))
                .collect(Collectors.toMap(TextParser::canonical, name -> name));
        Map<String, String> values = new HashMap<>();
        List<String> shortcut = new ArrayList<>();
        new TreeMap<>(arguments).forEach((key, value) -> {
            String attribute = attributes.get(TextParser.canonical(key));
            if (TextParser.canonical(key).startsWith(SHORTCUT)) {
                shortcut.add(value.toString());
            } else if (attribute == null) {
                throw new MisconfigurationException(
                        location,
                        "it has no argument " + key + "; it takes "
                                + String.join(", ", new TreeSet<>(attributes.values()))
                                + ". Other settings go in properties, under its name");
            } else {
                values.put(attribute, text(value, attribute, location));
            }
        });
        expand(shortcut, values, location);
        return new Source(new Origin(Origin.Kind.ROUTE_FILTER, location, route.toString()), values);
    }

    /** Spring binds a list as a map keyed by index. */
    private static String text(Object value, String attribute, String location) {
        if (!(value instanceof Map<?, ?> items)) {
            return value.toString();
        }
        if (!attribute.endsWith("exceptions")) {
            throw new MisconfigurationException(
                    location, attribute + " takes text; quote a value that has braces, as in \"{user, route}\"");
        }
        return StringUtils.collectionToCommaDelimitedString(items.values());
    }

    private void expand(List<String> shortcut, Map<String, String> values, String location) {
        if (shortcut.isEmpty()) {
            return;
        }
        boolean limit = isLimit();
        String first = shortcut.get(0);
        if (shortcut.size() > (limit ? 2 : 1)
                || (shortcut.size() > 1 && first.matches("\\d+"))
                || first.contains("=")) {
            throw new MisconfigurationException(
                    location,
                    "the shortcut \"" + String.join(", ", shortcut) + "\" is split at each comma; write "
                            + (limit
                                    ? "RateLimited=10/s, ip or the long form: {name: RateLimited, args: {rate: \"1,000/h\", key: \"{user, route}\"}}"
                                    : "CircuitProtected=<name> or the long form: {name: CircuitProtected, args: {timeout: 2s}}"));
        }
        values.put((limit && (TimeParser.looksLikeRate(first) || first.matches("\\d+"))) ? "rate" : "name", first);
        if (shortcut.size() == 2) {
            values.put("key", shortcut.get(1));
        }
    }

    /** With Sluice enabled, this runs only if another filter wraps this one, which hides it from the planner. */
    @Override
    public Mono<Void> filter(ServerWebExchange exchange, GatewayFilterChain chain) {
        ApplicationContext context = exchange.getApplicationContext();
        return context != null && context.containsBean(BRIDGE)
                ? Mono.error(new MisconfigurationException(
                        "the filter " + kind.getSimpleName() + " " + arguments,
                        "it cannot run inside another filter; give it to the route itself"))
                : chain.filter(exchange);
    }
}
