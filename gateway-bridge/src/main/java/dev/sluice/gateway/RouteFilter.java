package dev.sluice.gateway;

import static java.util.Objects.requireNonNull;

import dev.sluice.CallRejectedException;
import dev.sluice.FailedResponseException;
import dev.sluice.RateLimitExceededException;
import dev.sluice.aop.Invocation;
import dev.sluice.expression.Call;
import dev.sluice.expression.Caller;
import dev.sluice.http.Outcomes;
import dev.sluice.http.RequestSettlement;
import dev.sluice.internal.engine.Outcome;
import dev.sluice.pipeline.Failure;
import dev.sluice.pipeline.Guard;
import dev.sluice.reactor.ReactivePipeline;
import dev.sluice.reactor.ResultType;
import dev.sluice.webflux.Exchanges;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.cloud.gateway.filter.GatewayFilter;
import org.springframework.cloud.gateway.filter.GatewayFilterChain;
import org.springframework.cloud.gateway.filter.factory.RetryGatewayFilterFactory;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** Takes requests through the pipeline, at one stage of a route. It holds no state, so routes can be rebuilt at any time. */
record RouteFilter(
        Supplier<Guard<Call>> guards,
        ReactivePipeline pipeline,
        Exchanges exchanges,
        Forwards forwards,
        Runnable countRefusal)
        implements GatewayFilter {

    /** More than any {@code Retry} filter allows, with room for it to count on. */
    private static final int RETRIES_USED_UP = Integer.MAX_VALUE / 2;

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, GatewayFilterChain chain) {
        Guard<Call> guard = guards.get();
        if (guard.limits().isEmpty() && guard.protection() == null) {
            return chain.filter(exchange);
        }
        if (OwnAnswer.isSent(exchange)) {
            // An application's own filter is retrying a refusal.
            return Mono.empty();
        }
        boolean fallsBack = guard.protection() != null && guard.protection().fallback() != null;
        return fallsBack
                ? ReplayableRequest.around(exchange, replayable -> enforce(guard, replayable, chain))
                : enforce(guard, exchange, chain);
    }

    private Mono<Void> enforce(Guard<Call> guard, ServerWebExchange exchange, GatewayFilterChain chain) {
        return Mono.deferContextual(context -> {
            RouteCaller caller = new RouteCaller(exchanges, exchange, context);
            Call call = ReactivePipeline.inContext(new Call(new Object[] {}, caller), context);
            Invocation upstream = new Upstream(exchange, chain, caller);
            Supplier<Mono<Void>> run = () -> empty(pipeline.run(guard, call, false, upstream, ResultType.MONO));
            return guard.needsUser() ? caller.readyFor(guard).flatMap(ready -> run.get()) : run.get();
        });
    }

    @SuppressWarnings("unchecked") // Neither a chain nor a fallback of a route gives a value.
    private static Mono<Void> empty(Publisher<?> answer) {
        return (Mono<Void>) answer;
    }

    @Override
    public String toString() {
        return "[Sluice]";
    }

    private final class Upstream implements Invocation {
        private final ServerWebExchange exchange;
        private final GatewayFilterChain chain;
        private final RouteCaller caller;

        Upstream(ServerWebExchange exchange, GatewayFilterChain chain, RouteCaller caller) {
            this.exchange = exchange;
            this.chain = chain;
            this.caller = caller;
        }

        @Override
        public Mono<Void> proceed() {
            return chain.filter(exchange);
        }

        @Override
        public RequestSettlement.Role role(Caller by) {
            return RequestSettlement.Role.ROUTE;
        }

        @Override
        public Outcome outcome(@Nullable Object result, Caller by) {
            return caller.behind(Outcomes.ofResult(exchange.getResponse(), 200));
        }

        @Override
        public boolean canAnswer(Failure failure) {
            return forwards.isPossible(exchange, failure.fallback());
        }

        @Override
        public Mono<Void> fallBack(@Nullable String path, Throwable cause) {
            if (cause instanceof RateLimitExceededException) {
                countRefusal.run();
            }
            Outcome outcome =
                    cause instanceof FailedResponseException ? outcome(null, caller) : Outcomes.ofException(cause);
            if (path != null && forwards.isPossible(exchange, path)) {
                return answer(new OwnAnswer(outcome, true), direct -> forwards.forward(direct, path, cause));
            }
            return cause instanceof CallRejectedException rejection
                    ? answer(new OwnAnswer(outcome, false), direct -> exchanges.reject(direct, rejection))
                    : Mono.error(cause);
        }

        /**
         * Writes to the response as the web filters left it. A route's filters wrap it to rewrite or cache what the
         * upstream sends, and this answer is not the upstream's.
         */
        private Mono<Void> answer(OwnAnswer answer, Function<ServerWebExchange, Mono<Void>> writer) {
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
