package dev.sluice.gateway;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.webflux.Exchanges;
import org.springframework.cloud.gateway.filter.GatewayFilterChain;
import org.springframework.cloud.gateway.filter.GlobalFilter;
import org.springframework.core.Ordered;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** Passes the client's address upstream, in a header that the client cannot set. */
record ClientAddressFilter(String header, Exchanges exchanges) implements GlobalFilter, Ordered {

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, GatewayFilterChain chain) {
        return Mono.deferContextual(context -> {
            String address = requireNonNullElse(new RouteCaller(exchanges, exchange, context).address(), "unknown");
            return chain.filter(exchange.mutate()
                    .request(request -> request.headers(headers -> headers.set(header, address)))
                    .build());
        });
    }

    @Override
    public int getOrder() {
        return Ordered.HIGHEST_PRECEDENCE;
    }
}
