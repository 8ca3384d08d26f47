package dev.sluice.reactor;

import dev.sluice.aop.Flow;
import dev.sluice.aop.MethodCall;
import dev.sluice.expression.Call;
import dev.sluice.expression.Caller;
import dev.sluice.http.WebCaller;
import dev.sluice.pipeline.Guard;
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
public final class ReactiveFlow implements Flow {

    private final ReactivePipeline pipeline;

    private final ContextCaller contextCaller;

    /** Kotlin's reflection and the search for an adapter are too slow for each call. */
    private final Map<Method, ResultType> resultTypes = new ConcurrentHashMap<>();

    public ReactiveFlow(ReactivePipeline pipeline, ContextCaller contextCaller) {
        this.pipeline = pipeline;

        this.contextCaller = contextCaller;
    }

    @Override
    public boolean handles(Method method) {
        return ResultType.isReactors(method) || ResultType.adapterFor(method) != null;
    }

    @Override
    public Object run(MethodCall invocation) {
        Guard<Call> guard = invocation.guard();
        ResultType type = resultTypes.computeIfAbsent(invocation.method(), ResultType::of);
        Caller known = pipeline.admitter().threads().caller();
        // Waiting on a servlet request's own thread keeps its security context and MDC.
        Thread own = invocation.mayBlock(known) ? Thread.currentThread() : null;
        Function<ContextView, Mono<Caller>> caller =
                context -> known instanceof WebCaller ? Mono.just(known) : contextCaller.in(context, guard);
        BiFunction<ContextView, Caller, Publisher<?>> run = (context, by) -> pipeline.run(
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
