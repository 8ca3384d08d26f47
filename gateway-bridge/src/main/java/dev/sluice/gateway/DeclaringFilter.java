package dev.sluice.gateway;

import dev.sluice.annotation.RateLimited;
import dev.sluice.plan.Declaration;
import dev.sluice.settings.MisconfigurationException;
import dev.sluice.settings.Source;
import dev.sluice.settings.Text;
import dev.sluice.settings.Times;
import java.lang.annotation.Annotation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.cloud.gateway.filter.GatewayFilter;
import org.springframework.cloud.gateway.filter.GatewayFilterChain;
import org.springframework.cloud.gateway.support.NameUtils;
import org.springframework.core.Ordered;
import org.springframework.util.StringUtils;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/**
 * Carries the arguments of a {@code RateLimited} or {@code CircuitProtected} filter until its route is planned. It
 * does nothing itself, which is all that is left of it when Sluice is disabled.
 */
record DeclaringFilter(Class<? extends Annotation> kind, Map<String, Object> arguments)
        implements GatewayFilter, Ordered {

    private static final String SHORTCUT = Text.canonical(NameUtils.GENERATED_NAME_PREFIX);

    /** What the filters of a route declare. Its own breaker comes after a default one, and replaces it. */
    static Declaration declaredOn(RoutePlace place) {
        Declaration declared = Declaration.NONE;
        for (GatewayFilter filter : place.route.getFilters()) {
            if (filter instanceof DeclaringFilter declaring) {
                Source source = declaring.source("the filter " + declaring.kind.getSimpleName() + " of " + place);
                declared = declaring.kind == RateLimited.class
                        ? declared.within(new Declaration(List.of(source), null))
                        : new Declaration(declared.limits(), source);
            }
        }
        return declared;
    }

    private Source source(String place) {
        Map<String, String> attributes = Stream.of(kind.getDeclaredMethods())
                .map(attribute -> Text.dashed(attribute.getName()))
                .collect(Collectors.toMap(Text::canonical, name -> name));
        Map<String, String> values = new HashMap<>();
        List<String> shortcut = new ArrayList<>();
        new TreeMap<>(arguments).forEach((key, value) -> {
            String attribute = attributes.get(Text.canonical(key));
            if (Text.canonical(key).startsWith(SHORTCUT)) {
                shortcut.add(value.toString());
            } else if (attribute == null) {
                throw new MisconfigurationException(
                        place,
                        "it has no argument " + key + "; it takes "
                                + String.join(", ", new TreeSet<>(attributes.values()))
                                + ". Other settings go in properties, under its name");
            } else {
                values.put(attribute, text(value, attribute, place));
            }
        });
        expand(shortcut, values, place);
        return new Source(place, values, false);
    }

    /** A list arrives as a map by position. */
    private static String text(Object value, String attribute, String place) {
        if (!(value instanceof Map<?, ?> items)) {
            return value.toString();
        }
        if (!attribute.endsWith("exceptions")) {
            throw new MisconfigurationException(
                    place, attribute + " takes text; quote a value that has braces, as in \"{user, route}\"");
        }
        return StringUtils.collectionToCommaDelimitedString(items.values());
    }

    private void expand(List<String> shortcut, Map<String, String> values, String place) {
        if (shortcut.isEmpty()) {
            return;
        }
        boolean limit = kind == RateLimited.class;
        String first = shortcut.get(0);
        if (shortcut.size() > (limit ? 2 : 1)
                || (shortcut.size() > 1 && first.matches("\\d+"))
                || first.contains("=")) {
            throw new MisconfigurationException(
                    place,
                    "the shortcut \"" + String.join(", ", shortcut) + "\" is split at each comma; write "
                            + (limit
                                    ? "RateLimited=10/s, ip or the long form: {name: RateLimited, args: {rate: \"1,000/h\", key: \"{user, route}\"}}"
                                    : "CircuitProtected=<name> or the long form: {name: CircuitProtected, args: {timeout: 2s}}"));
        }
        values.put((limit && (Times.looksLikeRate(first) || first.matches("\\d+"))) ? "rate" : "name", first);
        if (shortcut.size() == 2) {
            values.put("key", shortcut.get(1));
        }
    }

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, GatewayFilterChain chain) {
        return chain.filter(exchange);
    }

    /** Being ordered keeps the gateway from wrapping it. */
    @Override
    public int getOrder() {
        return 0;
    }
}
