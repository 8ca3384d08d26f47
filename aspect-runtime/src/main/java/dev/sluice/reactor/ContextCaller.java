package dev.sluice.reactor;

import dev.sluice.expression.Call;
import dev.sluice.expression.Caller;
import dev.sluice.pipeline.Guard;
import reactor.core.publisher.Mono;
import reactor.util.context.ContextView;

/** Finds the request that a subscription serves. */
public interface ContextCaller {

    /** For an application whose subscriptions carry no request. */
    ContextCaller NONE = (context, guard) -> Mono.just(Caller.NOBODY);

    Mono<Caller> in(ContextView context, Guard<Call> guard);
}
