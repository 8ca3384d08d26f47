package dev.sluice.internal.gateway;

import java.net.URI;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.cloud.gateway.support.ServerWebExchangeUtils;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.web.reactive.DispatcherHandler;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;
import reactor.netty.Connection;

/** Runs a route's fallback, by forwarding the request to another path of the gateway. */
public final class FallbackForwarder {

    /** Where handlers written for the gateway's own breaker filter look for the cause. */
    private static final String CAUSE = ServerWebExchangeUtils.CIRCUITBREAKER_EXECUTION_EXCEPTION_ATTR;

    private static final String FORWARDED = FallbackForwarder.class.getName();

    private static final Log log = LogFactory.getLog(FallbackForwarder.class);

    private final Set<String> warned = ConcurrentHashMap.newKeySet();
    private final Supplier<DispatcherHandler> dispatcher;

    public FallbackForwarder(Supplier<DispatcherHandler> dispatcher) {
        this.dispatcher = dispatcher;
    }

    /** A request is forwarded only once, since the fallback's path may match a guarded route too. */
    boolean isPossible(ServerWebExchange exchange, String template) {
        if (exchange.getResponse().isCommitted() || exchange.getAttributes().containsKey(FORWARDED)) {
            return false;
        }
        boolean complete = FallbackPaths.expand(template, exchange) != null;
        if (!complete && warned.add(template)) {
            log.warn("The fallback forward:" + template
                    + " is skipped for requests whose route gives no value for a variable in it");
        }
        return complete;
    }

    Mono<Void> forward(ServerWebExchange exchange, String template, Throwable cause) {
        discardUpstreamResponse(exchange);
        exchange.getAttributes().put(FORWARDED, true);
        exchange.getAttributes().put(CAUSE, cause);
        exchange.getAttributes().remove(ServerWebExchangeUtils.GATEWAY_PREDICATE_PATH_CONTAINER_ATTR);
        String query = exchange.getRequest().getURI().getRawQuery();
        URI uri = URI.create(exchange.getRequest().getPath().contextPath().value()
                + FallbackPaths.expand(template, exchange)
                + (query == null ? "" : "?" + query));
        // Drop Origin, since CORS was already handled for the original request.
        ServerHttpRequest request = exchange.getRequest()
                .mutate()
                .uri(uri)
                .headers(headers -> headers.setOrigin(null))
                .build();
        return dispatcher.get().handle(exchange.mutate().request(request).build());
    }

    private static void discardUpstreamResponse(ServerWebExchange exchange) {
        if (exchange.getAttributes().remove(ServerWebExchangeUtils.CLIENT_RESPONSE_CONN_ATTR)
                instanceof Connection upstream) {
            upstream.dispose();
        }
        ServerWebExchangeUtils.reset(exchange);
        exchange.getResponse().setRawStatusCode(200);
    }
}
