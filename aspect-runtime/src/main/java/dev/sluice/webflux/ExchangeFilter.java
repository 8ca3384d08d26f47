package dev.sluice.webflux;

import dev.sluice.CallRejectedException;
import dev.sluice.http.Rejections;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.CoreSubscriber;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Mono;

/** Shows the exchange to guarded methods further in, and answers their rejections where no advice did. */
record ExchangeFilter(Exchanges exchanges) implements WebFilter {

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
        return HandlingSubscriber.around(chain.filter(exchange), outer -> new Rejecting(outer, exchange));
    }

    private final class Rejecting extends HandlingSubscriber {

        private final ServerWebExchange exchange;
        private final Disposable.Swap answer = Disposables.swap();

        Rejecting(CoreSubscriber<? super Void> outer, ServerWebExchange exchange) {
            super(outer, ServerWebExchange.class, exchange);
            this.exchange = exchange;
        }

        @Override
        public void onError(Throwable exception) {
            currentContext()
                    .<ExchangeWatcher>getOrEmpty(ExchangeWatcher.class)
                    .ifPresent(watcher -> watcher.failed(exception));
            CallRejectedException rejection = Rejections.in(exception);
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
