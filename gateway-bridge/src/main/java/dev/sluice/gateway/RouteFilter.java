package dev.sluice.gateway;

import dev.sluice.CallRejectedException;
import dev.sluice.RateLimitExceededException;
import dev.sluice.http.Outcomes;
import dev.sluice.http.Settlement;
import dev.sluice.pipeline.Call;
import dev.sluice.pipeline.Failure;
import dev.sluice.pipeline.Guard;
import dev.sluice.pipeline.Outcome;
import dev.sluice.pipeline.Permit;
import dev.sluice.plan.Site;
import dev.sluice.reactor.ReactivePipeline;
import dev.sluice.reactor.Target;
import dev.sluice.webflux.Exchanges;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.cloud.gateway.filter.GatewayFilter;
import org.springframework.cloud.gateway.filter.GatewayFilterChain;
import org.springframework.core.Ordered;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** Takes a route's requests through the pipeline. It holds no state, so routes can be rebuilt at any time. */
final class RouteFilter implements GatewayFilter, Ordered {

    private final Site site;
    private final ReactivePipeline pipeline;
    private final Exchanges exchanges;
    private final Forwards forwards;
    private final Runnable countRefusal;

    RouteFilter(Site site, ReactivePipeline pipeline, Exchanges exchanges, Forwards forwards, Runnable countRefusal) {
        this.countRefusal = countRefusal;
        this.site = site;
        this.pipeline = pipeline;
        this.exchanges = exchanges;
        this.forwards = forwards;
    }

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, GatewayFilterChain chain) {
        Guard guard = site.guard();
        if (guard.limits().isEmpty() && guard.protection() == null) {
            return chain.filter(exchange);
        }
        Target upstream = new Upstream(exchange, chain);
        return Mono.deferContextual(context -> new RouteCaller(exchanges, exchange, context)
                .readyFor(guard)
                .flatMap(caller -> empty(pipeline.mono(
                        guard,
                        ReactivePipeline.inContext(new Call(new Object[] {}, caller), context),
                        false,
                        upstream))));
    }

    @SuppressWarnings("unchecked") // Neither a chain nor a fallback of a route gives a value.
    private static Mono<Void> empty(Mono<?> answer) {
        return (Mono<Void>) answer;
    }

    /** First in its route, so ahead of retries and rewrites; behind the filter that writes the response. */
    @Override
    public int getOrder() {
        return 0;
    }

    @Override
    public String toString() {
        return "[Sluice]";
    }

    private final class Upstream implements Target {
        private final ServerWebExchange exchange;
        private final GatewayFilterChain chain;

        Upstream(ServerWebExchange exchange, GatewayFilterChain chain) {
            this.exchange = exchange;
            this.chain = chain;
        }

        @Override
        public Publisher<?> call(Permit permit) {
            return chain.filter(exchange);
        }

        @Override
        public Settlement.Role role() {
            return Settlement.Role.ROUTE;
        }

        @Override
        public Outcome outcome(@Nullable Object result) {
            return Outcomes.ofResult(exchange.getResponse(), 200);
        }

        @Override
        public boolean canAnswer(Failure failure) {
            return forwards.isPossible(exchange);
        }

        @Override
        public Publisher<?> fallBack(@Nullable String path, Throwable cause) {
            if (cause instanceof RateLimitExceededException) {
                countRefusal.run();
            }
            if (path != null && forwards.isPossible(exchange)) {
                return forwards.forward(exchange, path, cause);
            }
            return cause instanceof CallRejectedException rejection
                    ? exchanges.reject(exchange, rejection)
                    : Mono.error(cause);
        }
    }
}
