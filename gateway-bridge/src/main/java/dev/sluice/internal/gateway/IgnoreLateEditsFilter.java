package dev.sluice.internal.gateway;

import org.springframework.cloud.gateway.filter.GatewayFilter;
import org.springframework.cloud.gateway.filter.GatewayFilterChain;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/**
 * Swallows the error that filters such as {@code SecureHeaders} throw when they edit a response that Sluice has already
 * sent. Otherwise each refusal would log an error and close the connection.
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
