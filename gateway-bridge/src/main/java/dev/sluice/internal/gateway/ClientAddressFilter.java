package dev.sluice.internal.gateway;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.internal.config.expression.RequestView;
import dev.sluice.internal.entry.http.webflux.WebFluxAdapter;
import java.util.List;
import org.springframework.cloud.gateway.filter.GatewayFilterChain;
import org.springframework.cloud.gateway.filter.GlobalFilter;
import org.springframework.core.Ordered;
import org.springframework.http.HttpHeaders;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** Passes the client's address upstream, in a header that the client can neither set nor remove. */
public record ClientAddressFilter(String header, WebFluxAdapter exchanges) implements GlobalFilter, Ordered {

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, GatewayFilterChain chain) {
        return Mono.deferContextual(context -> {
            String address = requireNonNullElse(
                    new RouteRequestView(exchanges, exchange, context).get(RequestView.Part.ADDRESS, ""), "unknown");
            return chain.filter(exchange.mutate()
                    .request(request -> request.headers(headers -> {
                        headers.set(header, address);
                        removeFromConnection(headers);
                    }))
                    .build());
        });
    }

    /** The gateway drops each header that {@code Connection} names, so a client could use that to remove this one. */
    private void removeFromConnection(HttpHeaders headers) {
        List<String> options = headers.getConnection();
        if (options.stream().anyMatch(header::equalsIgnoreCase)) {
            // A quoted option is written back without its quotes, and could then name the header again.
            headers.setConnection(options.stream()
                    .filter(option -> !option.equalsIgnoreCase(header) && option.matches("[\\w-]+"))
                    .toList());
        }
    }

    @Override
    public int getOrder() {
        return Ordered.HIGHEST_PRECEDENCE;
    }
}
