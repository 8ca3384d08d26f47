package dev.sluice.internal.gateway;

import org.springframework.cloud.gateway.filter.GatewayFilter;
import org.springframework.cloud.gateway.filter.GatewayFilterChain;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/**
 * Filters such as {@code SecureHeaders} edit the response once the rest of the chain has completed, and throw if Sluice
 * has sent an answer by then. This keeps that error from being logged and closing the connection at each refusal.
 */
final class IgnoreLateEditsFilter implements GatewayFilter {

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, GatewayFilterChain chain) {
        return chain.filter(exchange)
                .onErrorResume(
                        error -> error instanceof UnsupportedOperationException && SubstituteResponse.isSent(exchange),
                        error -> Mono.empty());
    }

    @Override
    public String toString() {
        return "[Sluice: ignore late edits]";
    }
}
