package dev.sluice.internal.entry.http.webflux;

import dev.sluice.CallRejectedException;
import dev.sluice.internal.entry.http.RejectionResponses;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.CoreSubscriber;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Mono;

/**
 * Puts the exchange in the Reactor context for guarded methods, and renders rejections that no advice handled.
 *
 * @param inner runs between this filter and the next
 */
public record ExchangeContextFilter(WebFluxAdapter exchanges, WebFilter inner) implements WebFilter {

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
        return ContextAddingSubscriber.around(inner.filter(exchange, chain), outer -> new Rejecting(outer, exchange));
    }

    private final class Rejecting extends ContextAddingSubscriber {

        private final ServerWebExchange exchange;
        private final Disposable.Swap answer = Disposables.swap();

        Rejecting(CoreSubscriber<? super Void> outer, ServerWebExchange exchange) {
            super(outer, ServerWebExchange.class, exchange);
            this.exchange = exchange;
        }

        @Override
        public void onError(Throwable exception) {
            currentContext()
                    .<WebFluxResponseTracker>getOrEmpty(WebFluxResponseTracker.class)
                    .ifPresent(tracker -> tracker.failed(exception));
            CallRejectedException rejection = RejectionResponses.in(exception);
            if (rejection == null) {
                outer.onError(exception);
            } else {
                answer.update(Mono.defer(() -> exchanges.reject(exchange, rejection))
                        .subscribe(null, outer::onError, outer::onComplete, currentContext()));
            }
        }

        @Override
        public void cancel() {
            super.cancel();
            answer.dispose();
        }
    }
}
