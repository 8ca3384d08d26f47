package dev.sluice.internal.gateway;

import dev.sluice.internal.engine.Outcome;
import org.jspecify.annotations.Nullable;
import org.springframework.web.server.ServerWebExchange;

/**
 * Records on an exchange that Sluice responds instead of the upstream, for the route's earlier stages to read.
 *
 * @param outcome how the call really ended, which a fallback's response does not show
 * @param forwarded whether the request went to a fallback
 */
record SubstituteResponse(Outcome outcome, boolean forwarded) {

    private static final String ATTRIBUTE = SubstituteResponse.class.getName();

    static @Nullable SubstituteResponse of(ServerWebExchange exchange) {
        return exchange.getAttribute(ATTRIBUTE);
    }

    static boolean isSent(ServerWebExchange exchange) {
        return exchange.getResponse().isCommitted() && of(exchange) != null;
    }

    void noteOn(ServerWebExchange exchange) {
        exchange.getAttributes().put(ATTRIBUTE, this);
    }
}
