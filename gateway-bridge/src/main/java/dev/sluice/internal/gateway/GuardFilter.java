package dev.sluice.internal.gateway;

import static java.util.Objects.requireNonNull;

import dev.sluice.CallRejectedException;
import dev.sluice.CallTimeoutException;
import dev.sluice.FailedResponseException;
import dev.sluice.RateLimitExceededException;
import dev.sluice.internal.config.expression.Call;
import dev.sluice.internal.config.expression.RequestView;
import dev.sluice.internal.engine.Outcome;
import dev.sluice.internal.engine.pipeline.FallbackCall;
import dev.sluice.internal.engine.pipeline.Guard;
import dev.sluice.internal.entry.Invocation;
import dev.sluice.internal.entry.http.HttpSettlement;
import dev.sluice.internal.entry.http.Outcomes;
import dev.sluice.internal.entry.http.webflux.WebFluxAdapter;
import dev.sluice.internal.entry.reactor.ReactivePipeline;
import dev.sluice.internal.gateway.tokens.ModelCall;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.cloud.gateway.filter.GatewayFilter;
import org.springframework.cloud.gateway.filter.GatewayFilterChain;
import org.springframework.cloud.gateway.filter.factory.RetryGatewayFilterFactory;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** Takes requests through the pipeline at one stage of a route. Stateless, so routes can be rebuilt at any time. */
public record GuardFilter(
        Supplier<Guard<Call>> guards,
        ReactivePipeline pipeline,
        WebFluxAdapter exchanges,
        FallbackForwarder forwards,
        Runnable countRefusal)
        implements GatewayFilter {

    /** A retry count above any {@code Retry} filter's maximum, with room to be incremented without overflow. */
    private static final int RETRIES_USED_UP = Integer.MAX_VALUE / 2;

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, GatewayFilterChain chain) {
        Guard<Call> guard = guards.get();
        if (guard.limits().isEmpty() && guard.protection() == null) {
            // This may be the fallback of a route that counts tokens.
            return ModelCall.proceed(exchange, chain);
        }
        if (SubstituteResponse.isSent(exchange)) {
            // An application's own filter is retrying a refusal.
            return Mono.empty();
        }
        Guard.Needs needs = guard.needs();
        return needs.tokenEstimate() || needs.tokenUsage()
                ? ModelCall.around(
                        exchange,
                        needs.tokenEstimate(),
                        needs.tokenUsage(),
                        counted -> keepBodyAndEnforce(guard, counted, chain))
                : keepBodyAndEnforce(guard, exchange, chain);
    }

    private Mono<Void> keepBodyAndEnforce(Guard<Call> guard, ServerWebExchange exchange, GatewayFilterChain chain) {
        boolean fallsBack = guard.protection() != null && guard.protection().fallback() != null;
        return fallsBack
                ? ReplayableRequest.around(exchange, replayable -> enforce(guard, replayable, chain))
                : enforce(guard, exchange, chain);
    }

    private Mono<Void> enforce(Guard<Call> guard, ServerWebExchange exchange, GatewayFilterChain chain) {
        return Mono.deferContextual(context -> {
            RouteRequestView request = new RouteRequestView(exchanges, exchange, context);
            Call call = ReactivePipeline.inContext(new Call(new Object[] {}, request), context);
            Invocation upstream = new Upstream(exchange, chain, request);
            Supplier<Mono<Void>> run = () -> pipeline.run(guard, call, upstream);
            return guard.needs().user() ? request.readyFor(guard).flatMap(ready -> run.get()) : run.get();
        });
    }

    @Override
    public String toString() {
        return "[Sluice]";
    }

    private final class Upstream implements Invocation {
        private final ServerWebExchange exchange;
        private final GatewayFilterChain chain;
        private final RouteRequestView request;

        Upstream(ServerWebExchange exchange, GatewayFilterChain chain, RouteRequestView request) {
            this.exchange = exchange;
            this.chain = chain;
            this.request = request;
        }

        @Override
        public Mono<Void> proceed() {
            return ModelCall.proceed(exchange, chain);
        }

        @Override
        public HttpSettlement.Role role(RequestView view) {
            return HttpSettlement.Role.ROUTE;
        }

        @Override
        public Outcome outcome(@Nullable Object result, RequestView view) {
            return request.realOutcome(Outcomes.ofResult(exchange.getResponse(), 200));
        }

        @Override
        public boolean canHandle(FallbackCall failure) {
            return forwards.isPossible(exchange, failure.fallback());
        }

        @Override
        public Mono<Void> fallBack(@Nullable String path, Throwable cause) {
            if (cause instanceof RateLimitExceededException) {
                countRefusal.run();
            }
            if (cause instanceof CallRejectedException
                    && !(cause instanceof CallTimeoutException)
                    && request.tokens() instanceof ModelCall modelCall) {
                modelCall.refused();
            }
            Outcome outcome =
                    cause instanceof FailedResponseException ? outcome(null, request) : Outcomes.ofException(cause);
            if (path != null && forwards.isPossible(exchange, path)) {
                return respond(new SubstituteResponse(outcome, true), direct -> forwards.forward(direct, path, cause));
            }
            return cause instanceof CallRejectedException rejection
                    ? respond(new SubstituteResponse(outcome, false), direct -> exchanges.reject(direct, rejection))
                    : Mono.error(cause);
        }

        /**
         * Bypasses the route's response decorators, which are meant to rewrite or cache only the upstream's response.
         */
        private Mono<Void> respond(SubstituteResponse answer, Function<ServerWebExchange, Mono<Void>> writer) {
            answer.noteOn(exchange);
            return Mono.deferContextual(context -> {
                        ServerWebExchange unrouted =
                                requireNonNull(context.getOrDefault(ServerWebExchange.class, exchange));
                        return writer.apply(exchange.mutate()
                                .response(unrouted.getResponse())
                                .build());
                    })
                    .doOnSuccess(done -> exchange.getAttributes()
                            .put(RetryGatewayFilterFactory.RETRY_ITERATION_KEY, RETRIES_USED_UP));
        }
    }
}
