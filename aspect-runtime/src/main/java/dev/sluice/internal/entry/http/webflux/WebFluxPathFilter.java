package dev.sluice.internal.entry.http.webflux;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.CallRejectedException;
import dev.sluice.internal.config.expression.Call;
import dev.sluice.internal.config.expression.RequestView;
import dev.sluice.internal.config.path.PathRule;
import dev.sluice.internal.config.path.PathRules;
import dev.sluice.internal.config.plan.Planner;
import dev.sluice.internal.config.settings.PathStage;
import dev.sluice.internal.engine.Outcome;
import dev.sluice.internal.engine.pipeline.FallbackCall;
import dev.sluice.internal.engine.pipeline.Guard;
import dev.sluice.internal.entry.Invocation;
import dev.sluice.internal.entry.http.HttpSettlement;
import dev.sluice.internal.entry.http.Outcomes;
import dev.sluice.internal.entry.http.ResponseTracker;
import dev.sluice.internal.entry.http.SecurityContexts;
import dev.sluice.internal.entry.reactor.ReactivePipeline;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;

/** Takes a WebFlux request through the pipeline for the rules whose {@code paths} match it, at one stage. */
public record WebFluxPathFilter(
        PathStage stage, Planner planner, ReactivePipeline pipeline, WebFluxAdapter exchanges, WebFluxCors cors)
        implements WebFilter {

    private static final @Nullable Object[] NO_ARGUMENTS = {};

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
        PathRules rules = planner.plan().pathRules();
        ServerHttpRequest request = exchange.getRequest();
        List<PathRule> matching = rules == null
                ? List.of()
                : rules.matching(
                        String.valueOf(request.getMethod()),
                        request.getPath().pathWithinApplication().value());
        if (matching.isEmpty()) {
            return chain.filter(exchange);
        }
        return Mono.deferContextual(context -> {
            WebFluxRequestView view = new WebFluxRequestView(exchanges, exchange, context);
            List<Guard<Call>> guards =
                    view.isPreflight() ? List.of() : view.chargesOrNew().take(matching, stage);
            Call call = ReactivePipeline.inContext(new Call(NO_ARGUMENTS, view), context);
            Mono<?> user = loadUser(view, guards);
            GuardedChain first = new GuardedChain(guards, 0, call, view, followingSignIn(view, guards, chain));
            return user == null ? first.enforce() : user.then(Mono.defer(first::enforce));
        });
    }

    /** The rest of the filters. If a limit before Spring Security will read the user, they are watched for a sign-in. */
    private WebFilterChain followingSignIn(WebFluxRequestView view, List<Guard<Call>> guards, WebFilterChain chain) {
        ResponseTracker tracker = view.response();
        if (tracker == null || stage != PathStage.BEFORE_SECURITY || !needUser(guards)) {
            return chain;
        }
        tracker.awaitSignIn();
        ServerWebExchange watched =
                SecurityContexts.PRESENT ? WebFluxSignIn.watch(view.exchange, tracker) : view.exchange;
        return exchange -> chain.filter(watched);
    }

    private static boolean needUser(List<Guard<Call>> guards) {
        return !guards.isEmpty() && guards.get(0).needs().user();
    }

    /** Null if nothing has to be looked up first. */
    private static @Nullable Mono<?> loadUser(WebFluxRequestView view, List<Guard<Call>> guards) {
        ResponseTracker tracker = view.response();
        Mono<?> user = needUser(guards) ? view.readyFor(guards.get(0)) : null;
        if (tracker != null && tracker.awaitsSignIn()) {
            return WebFluxRequestView.userOf(view.exchange)
                    .doOnNext(tracker::signedIn)
                    .then(requireNonNullElse(user, Mono.empty()));
        }
        return user;
    }

    /** One guard, around the later ones and the rest of the filters. */
    private final class GuardedChain implements Invocation {

        private final List<Guard<Call>> guards;
        private final int index;
        private final Call call;
        private final WebFluxRequestView view;
        private final WebFilterChain chain;

        GuardedChain(List<Guard<Call>> guards, int index, Call call, WebFluxRequestView view, WebFilterChain chain) {
            this.guards = guards;
            this.index = index;
            this.call = call;
            this.view = view;
            this.chain = chain;
        }

        Mono<Void> enforce() {
            return index == guards.size() ? chain.filter(view.exchange) : pipeline.run(guards.get(index), call, this);
        }

        @Override
        public Mono<Void> proceed() {
            return new GuardedChain(guards, index + 1, call, view, chain).enforce();
        }

        @Override
        public HttpSettlement.Role role(RequestView request) {
            return HttpSettlement.Role.PATH;
        }

        @Override
        public Outcome outcome(@Nullable Object result, RequestView request) {
            return Outcomes.ofResult(view.exchange.getResponse(), 200);
        }

        @Override
        public boolean canHandle(FallbackCall failure) {
            return false;
        }

        @Override
        public Mono<Void> fallBack(@Nullable String fallback, Throwable cause) {
            Supplier<Mono<Void>> reject = () -> exchanges.reject(view.exchange, (CallRejectedException) cause);
            return view.isCrossOrigin() ? cors.addHeaders(view.exchange).then(Mono.defer(reject)) : reject.get();
        }
    }
}
