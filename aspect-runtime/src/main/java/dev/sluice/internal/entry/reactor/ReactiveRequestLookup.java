package dev.sluice.internal.entry.reactor;

import dev.sluice.internal.config.expression.Call;
import dev.sluice.internal.config.expression.RequestView;
import dev.sluice.internal.engine.pipeline.Guard;
import reactor.core.publisher.Mono;
import reactor.util.context.ContextView;

/** Finds the request that a subscription serves. */
public interface ReactiveRequestLookup {

    ReactiveRequestLookup NONE = (context, guard) -> Mono.just(RequestView.NONE);

    Mono<RequestView> in(ContextView context, Guard<Call> guard);
}
