package dev.sluice.gateway;

import dev.sluice.annotation.CircuitProtected;
import dev.sluice.annotation.RateLimited;
import dev.sluice.internal.gateway.DeclarationFilter;
import java.util.Map;
import org.springframework.cloud.gateway.filter.GatewayFilter;

/**
 * Places a named limit or breaker among a route's filters in the Java DSL. Give the filter to the route itself, not to
 * another filter that calls it.
 *
 * <pre>{@code
 * .filters(f -> f.filter(auth).filter(SluiceFilters.rateLimited("per-user")))
 * }</pre>
 */
public final class SluiceFilters {

    private SluiceFilters() {}

    /** The limit {@code sluice.limits.<name>}, as {@code RateLimited=<name>} in a route definition. */
    public static GatewayFilter rateLimited(String name) {
        return new DeclarationFilter(RateLimited.class, Map.of("name", name));
    }

    /** The breaker {@code sluice.breakers.<name>}, as {@code CircuitProtected=<name>} in a route definition. */
    public static GatewayFilter circuitProtected(String name) {
        return new DeclarationFilter(CircuitProtected.class, Map.of("name", name));
    }
}
