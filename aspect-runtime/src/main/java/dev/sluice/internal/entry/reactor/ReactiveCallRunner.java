package dev.sluice.internal.entry.reactor;

import dev.sluice.internal.config.expression.Call;
import dev.sluice.internal.config.expression.RequestView;
import dev.sluice.internal.engine.pipeline.Guard;
import dev.sluice.internal.entry.http.HttpRequestView;
import dev.sluice.internal.entry.http.HttpSettlement;
import dev.sluice.internal.entry.method.CallRunner;
import dev.sluice.internal.entry.method.MethodCall;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.context.ContextView;

/**
 * Runs suspend functions, and methods that return a {@code Mono}, a {@code Flux} or a type that Spring adapts to them.
 * Each subscription is one call, and the method runs only once that call is admitted.
 */
public final class ReactiveCallRunner implements CallRunner {

    private final ReactivePipeline pipeline;

    private final ReactiveRequestLookup requestLookup;

    /** Cached, since Kotlin's reflection and the search for an adapter are too slow to repeat for each call. */
    private final Map<Method, ReactiveReturnType> resultTypes = new ConcurrentHashMap<>();

    public ReactiveCallRunner(ReactivePipeline pipeline, ReactiveRequestLookup requestLookup) {
        this.pipeline = pipeline;

        this.requestLookup = requestLookup;
    }

    @Override
    public boolean handles(Method method) {
        return ReactiveReturnType.carriesReactorContext(method) || ReactiveReturnType.adapterFor(method) != null;
    }

    @Override
    public Object run(MethodCall invocation) {
        Guard<Call> guard = invocation.guard();
        ReactiveReturnType type = resultTypes.computeIfAbsent(invocation.method(), ReactiveReturnType::of);
        RequestView known = pipeline.admitter().threads().request();
        // Waiting on a servlet request's own thread keeps its security context and MDC.
        Thread own = invocation.mayBlock(known) ? Thread.currentThread() : null;
        // The server subscribes to a handler's result at once. Any other may be subscribed after the request has ended.
        RequestView lasting = guard.limits().isEmpty() || invocation.role(known) == HttpSettlement.Role.HANDLER
                ? known
                : known.retained();
        Function<ContextView, Mono<RequestView>> lookup = context -> known instanceof HttpRequestView
                ? Mono.just(lasting.liveIfPossible())
                : requestLookup.in(context, guard);
        BiFunction<ContextView, RequestView, Publisher<?>> run = (context, request) -> pipeline.run(
                guard,
                ReactivePipeline.inContext(invocation.toCall(request), context),
                Thread.currentThread() == own,
                invocation,
                type);
        return type.from(
                type.single()
                        ? Mono.deferContextual(context ->
                                lookup.apply(context).flatMap(request -> Mono.from(run.apply(context, request))))
                        : Flux.deferContextual(
                                context -> lookup.apply(context).flatMapMany(request -> run.apply(context, request))));
    }
}
