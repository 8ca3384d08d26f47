package dev.sluice.reactor;

import dev.sluice.aop.Flow;
import dev.sluice.aop.Invocation;
import dev.sluice.aop.Suspension;
import dev.sluice.aop.Threads;
import dev.sluice.pipeline.Caller;
import dev.sluice.pipeline.Failure;
import dev.sluice.pipeline.Guard;
import dev.sluice.pipeline.Outcome;
import dev.sluice.pipeline.Permit;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.context.ContextView;

/** For methods that return a {@code Mono} or a {@code Flux}, and suspend functions.
 * Each subscription is a call, and the method runs only once it is admitted. */
public final class ReactiveFlow implements Flow {

    private final ReactivePipeline pipeline;
    private final Threads threads;
    private final ContextCaller contextCaller;

    /** Which suspend functions give a {@code Flow}. Kotlin's reflection is too slow to ask at each call. */
    private final Map<Method, Boolean> streams = new ConcurrentHashMap<>();

    public ReactiveFlow(ReactivePipeline pipeline, Threads threads, ContextCaller contextCaller) {
        this.pipeline = pipeline;
        this.threads = threads;
        this.contextCaller = contextCaller;
    }

    @Override
    public boolean handles(Method method) {
        return isReactive(method);
    }

    public static boolean isReactive(Method method) {
        Class<?> type = method.getReturnType();
        return type == Mono.class || type == Flux.class || type == Publisher.class || Suspension.isSuspending(method);
    }

    private boolean givesOne(Method method) {
        Class<?> type = method.getReturnType();
        return type == Mono.class || (type == Object.class && !streams.computeIfAbsent(method, Suspension::streams));
    }

    @Override
    public Object run(Invocation invocation) {
        Guard guard = invocation.guard();
        Caller servlet = threads.requests().current();
        // Waiting on a servlet request's own thread keeps its security context and MDC.
        Thread requestThread = servlet == Caller.NOBODY ? null : Thread.currentThread();
        Function<ContextView, Mono<Caller>> caller =
                context -> servlet == Caller.NOBODY ? contextCaller.in(context, guard) : Mono.just(servlet);
        return givesOne(invocation.method())
                ? Mono.deferContextual(context -> caller.apply(context)
                        .flatMap(by -> pipeline.mono(
                                guard,
                                ReactivePipeline.inContext(invocation.by(by), context),
                                Thread.currentThread() == requestThread,
                                new MethodTarget(invocation, by))))
                : Flux.deferContextual(context -> caller.apply(context)
                        .flatMapMany(by -> pipeline.flux(
                                guard,
                                ReactivePipeline.inContext(invocation.by(by), context),
                                Thread.currentThread() == requestThread,
                                new MethodTarget(invocation, by))));
    }

    private record MethodTarget(Invocation invocation, Caller caller) implements Target {

        @Override
        public Publisher<?> call(Permit permit) {
            return publisher(invocation::proceedLater);
        }

        @Override
        public Outcome outcome(@Nullable Object result) {
            return invocation.outcome(result, caller);
        }

        @Override
        public boolean canAnswer(Failure failure) {
            return invocation.canAnswer(failure);
        }

        @Override
        public Publisher<?> fallBack(@Nullable String fallback, Throwable cause) {
            return publisher(() -> invocation.fallBack(fallback, cause));
        }

        private static Publisher<?> publisher(Invocation.Step step) {
            try {
                return step.run() instanceof Publisher<?> publisher ? publisher : Mono.empty();
            } catch (Throwable e) {
                return Mono.error(e);
            }
        }
    }
}
