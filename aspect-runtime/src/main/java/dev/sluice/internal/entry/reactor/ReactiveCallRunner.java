package dev.sluice.internal.entry.reactor;

import dev.sluice.internal.config.expression.Call;
import dev.sluice.internal.config.expression.RequestView;
import dev.sluice.internal.engine.pipeline.Guard;
import dev.sluice.internal.entry.http.HttpRequestView;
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
 * For suspend functions, and methods that return a {@code Mono}, a {@code Flux} or a type that Spring can adapt to them.
 * Each subscription is a call, and the method runs only once it is admitted.
 */
public final class ReactiveCallRunner implements CallRunner {

    private final ReactivePipeline pipeline;

    private final ReactiveRequestLookup contextCaller;

    /** Kotlin's reflection and the search for an adapter are too slow for each call. */
    private final Map<Method, ReactiveReturnType> resultTypes = new ConcurrentHashMap<>();

    public ReactiveCallRunner(ReactivePipeline pipeline, ReactiveRequestLookup contextCaller) {
        this.pipeline = pipeline;

        this.contextCaller = contextCaller;
    }

    @Override
    public boolean handles(Method method) {
        return ReactiveReturnType.isReactors(method) || ReactiveReturnType.adapterFor(method) != null;
    }

    @Override
    public Object run(MethodCall invocation) {
        Guard<Call> guard = invocation.guard();
        ReactiveReturnType type = resultTypes.computeIfAbsent(invocation.method(), ReactiveReturnType::of);
        RequestView known = pipeline.admitter().threads().caller();
        // Waiting on a servlet request's own thread keeps its security context and MDC.
        Thread own = invocation.mayBlock(known) ? Thread.currentThread() : null;
        Function<ContextView, Mono<RequestView>> caller =
                context -> known instanceof HttpRequestView ? Mono.just(known) : contextCaller.in(context, guard);
        BiFunction<ContextView, RequestView, Publisher<?>> run = (context, by) -> pipeline.run(
                guard,
                ReactivePipeline.inContext(invocation.by(by), context),
                Thread.currentThread() == own,
                invocation,
                type);
        return type.from(
                type.single()
                        ? Mono.deferContextual(
                                context -> caller.apply(context).flatMap(by -> Mono.from(run.apply(context, by))))
                        : Flux.deferContextual(
                                context -> caller.apply(context).flatMapMany(by -> run.apply(context, by))));
    }
}
