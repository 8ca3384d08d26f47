package dev.sluice.gateway;

import dev.sluice.http.QuotaReport;
import dev.sluice.internal.engine.Outcome;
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

    /** On a fallback's route, the answer that brought the request here. */
    private final @Nullable OwnAnswer earlier;

    RouteCaller(Exchanges exchanges, ServerWebExchange exchange, ContextView context) {
        super(exchanges, exchange, context);
        this.earlier = OwnAnswer.of(exchange);
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    protected Outcome behind(Outcome response) {
        OwnAnswer latest = OwnAnswer.of(exchange);
        return latest != null && latest != earlier ? latest.outcome() : response;
    }

    /** A retry or a forward can bring a request to the same limit again. After a refund it pays once more. */
    boolean hasPaid(Limit<?> limit) {
        return exchange.getAttribute(REPORT) instanceof QuotaReport report && report.hasPaid(limit);
    }

    void noteRefund(Limit<?> limit) {
        if (exchange.getAttribute(REPORT) instanceof QuotaReport report) {
            report.noteRefund(limit);
        }
    }

    /** Whether Sluice refused the request, and no fallback answers it. */
    boolean isRefused() {
        OwnAnswer answer = OwnAnswer.of(exchange);
        return answer != null && answer.outcome().refused() && !answer.forwarded();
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
