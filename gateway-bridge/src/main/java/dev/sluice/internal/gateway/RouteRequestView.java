package dev.sluice.internal.gateway;

import dev.sluice.internal.config.expression.Tokens;
import dev.sluice.internal.engine.Outcome;
import dev.sluice.internal.engine.pipeline.Permit;
import dev.sluice.internal.entry.http.HttpSettlement;
import dev.sluice.internal.entry.http.webflux.WebFluxAdapter;
import dev.sluice.internal.entry.http.webflux.WebFluxRequestView;
import dev.sluice.internal.gateway.tokens.ModelCall;
import org.jspecify.annotations.Nullable;
import org.springframework.cloud.gateway.route.Route;
import org.springframework.cloud.gateway.support.ServerWebExchangeUtils;
import org.springframework.web.server.ServerWebExchange;
import reactor.util.context.ContextView;

/** The request of an exchange on a gateway route. */
final class RouteRequestView extends WebFluxRequestView {

    /** If a fallback forwarded the request to this route, the record of that forward. */
    private final @Nullable SubstituteResponse earlier;

    RouteRequestView(WebFluxAdapter exchanges, ServerWebExchange exchange, ContextView context) {
        super(exchanges, exchange, context);
        this.earlier = SubstituteResponse.of(exchange);
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    protected Outcome realOutcome(Outcome response) {
        SubstituteResponse latest = SubstituteResponse.of(exchange);
        return latest != null && latest != earlier ? latest.outcome() : response;
    }

    @Override
    public boolean settlesAfterFallback(Permit limits) {
        if (response() == null) {
            return false;
        }
        var unused = HttpSettlement.start(limits, this, HttpSettlement.Role.ROUTE);
        return true;
    }

    /** Whether Sluice refused the request without forwarding it to a fallback. */
    boolean isRefused() {
        SubstituteResponse answer = SubstituteResponse.of(exchange);
        return answer != null && answer.outcome().refused() && !answer.forwarded();
    }

    @Override
    public @Nullable Tokens tokens() {
        return ModelCall.of(exchange);
    }

    @Override
    protected @Nullable Object route() {
        return exchange.getAttribute(ServerWebExchangeUtils.GATEWAY_ROUTE_ATTR) instanceof Route route
                ? route.getId()
                : null;
    }

    @Override
    protected Object pathVariables() {
        return ServerWebExchangeUtils.getUriTemplateVariables(exchange);
    }
}
