package dev.sluice.gateway;

import java.net.URI;
import java.util.function.Supplier;
import org.springframework.cloud.gateway.support.ServerWebExchangeUtils;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.web.reactive.DispatcherHandler;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;
import reactor.netty.Connection;

/** Answers a request from another path of the gateway. */
final class Forwards {

    /** Where handlers written for the gateway's own breaker filter look for the cause. */
    private static final String CAUSE = ServerWebExchangeUtils.CIRCUITBREAKER_EXECUTION_EXCEPTION_ATTR;

    private static final String FORWARDED = Forwards.class.getName();

    private final Supplier<DispatcherHandler> dispatcher;

    Forwards(Supplier<DispatcherHandler> dispatcher) {
        this.dispatcher = dispatcher;
    }

    /** Only once, since the fallback's path may match a guarded route too. */
    boolean isPossible(ServerWebExchange exchange) {
        return !exchange.getResponse().isCommitted()
                && !exchange.getAttributes().containsKey(FORWARDED);
    }

    Mono<Void> forward(ServerWebExchange exchange, String path, Throwable cause) {
        discardUpstreamResponse(exchange);
        exchange.getAttributes().put(FORWARDED, true);
        exchange.getAttributes().put(CAUSE, cause);
        exchange.getAttributes().remove(ServerWebExchangeUtils.GATEWAY_PREDICATE_PATH_CONTAINER_ATTR);
        URI uri = URI.create(exchange.getRequest().getPath().contextPath().value() + path);
        // CORS was settled for the original request.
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
