package dev.sluice.gateway;

import dev.sluice.http.QuotaReport;
import dev.sluice.pipeline.Limit;
import dev.sluice.webflux.ExchangeCaller;
import dev.sluice.webflux.Exchanges;
import org.jspecify.annotations.Nullable;
import org.springframework.cloud.gateway.route.Route;
import org.springframework.cloud.gateway.support.ServerWebExchangeUtils;
import org.springframework.web.server.ServerWebExchange;
import reactor.util.context.ContextView;

/** An exchange on a route. */
final class RouteCaller extends ExchangeCaller {

    RouteCaller(Exchanges exchanges, ServerWebExchange exchange, ContextView context) {
        super(exchanges, exchange, context);
    }

    /** A forward can bring a request to a second route with the same limit. */
    @Override
    public boolean hasPaid(Limit limit) {
        return exchange.getAttribute(REPORT) instanceof QuotaReport report && report.hasPaid(limit);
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
