package dev.sluice.internal.entry.reactor;

import dev.sluice.internal.config.expression.Call;
import dev.sluice.internal.config.expression.RequestView;
import dev.sluice.internal.engine.pipeline.Admission;
import dev.sluice.internal.engine.pipeline.Guard;
import dev.sluice.internal.engine.pipeline.PendingAdmission;
import dev.sluice.internal.engine.pipeline.Permit;
import dev.sluice.internal.engine.pipeline.Refusal;
import dev.sluice.internal.entry.CallAdmitter;
import dev.sluice.internal.entry.Invocation;
import dev.sluice.internal.entry.context.ThreadContext;
import java.util.concurrent.Executor;
import org.reactivestreams.Publisher;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.context.ContextView;

/** Takes reactive methods and routes through the pipeline. Subscribe to each result immediately, and only once. */
public record ReactivePipeline(CallAdmitter admitter) {

    /** Returns the signals of the work or of its fallback. If {@code blocking}, this thread waits for the decision. */
    public Publisher<?> run(Guard<Call> guard, Call call, boolean blocking, Invocation work, ReactiveReturnType type) {
        PendingAdmission pending = admitter.pipeline().begin(guard, call, blocking);
        if (blocking || pending.isDecided()) {
            return run(pending, call.request(), work, type);
        }
        return type.single()
                ? whenDecided(pending).flatMap(decided -> Mono.from(run(decided, call.request(), work, type)))
                : whenDecided(pending).flatMapMany(decided -> run(decided, call.request(), work, type));
    }

    /** Runs a filter's work. Neither that nor its fallback gives a value. */
    @SuppressWarnings("unchecked")
    public Mono<Void> run(Guard<Call> guard, Call call, Invocation work) {
        return (Mono<Void>) run(guard, call, false, work, ReactiveReturnType.MONO);
    }

    /** Decides a call without running it. Only for guards whose permits need no outcome. */
    public <C> Mono<Admission> admit(Guard<C> guard, C call) {
        PendingAdmission pending = admitter.pipeline().begin(guard, call, false);
        return (pending.isDecided() ? Mono.just(pending) : whenDecided(pending))
                .map(decided -> admitter.conclude(decided, RequestView.NONE));
    }

    /** A copy of the call that passes the subscriber's context to any {@code Mono} that its expressions return. */
    public static Call inContext(Call call, ContextView context) {
        return new Call(call.arguments(), call.request(), mono -> ((Mono<?>) mono).contextWrite(context));
    }

    /** Emits once the call is decided, on a thread like the current one and never on the store's. */
    private Mono<PendingAdmission> whenDecided(PendingAdmission pending) {
        Executor resume = context().on(ReactorThreads.likeCurrent());
        return Mono.create(sink -> {
            sink.onCancel(pending::abandon);
            var unused = pending.decision().whenCompleteAsync((done, failure) -> sink.success(pending), resume);
        });
    }

    private Publisher<?> run(PendingAdmission pending, RequestView request, Invocation work, ReactiveReturnType type) {
        Admission admission = admitter.conclude(pending, request);
        if (admission instanceof Refusal refusal) {
            return type.run(() -> work.fallBack(refusal.fallback(), refusal.exception()));
        }
        Permit permit = (Permit) admission;
        if (!permit.needsOutcome()) {
            return type.run(work::proceed);
        }
        if (!type.single()) {
            Flux<Object> watched = new Flux<>() {
                @Override
                public void subscribe(CoreSubscriber<Object> subscriber) {
                    new PermitSubscriber(subscriber, permit, request, contextFor(permit), work, type).start();
                }
            };
            return permit.hasFallback()
                    ? watched.onErrorResume(
                            PermitSubscriber.FallbackSignal.class, signal -> fallBack(signal, work, type))
                    : watched;
        }
        Mono<Object> watched = new Mono<>() {
            @Override
            public void subscribe(CoreSubscriber<Object> subscriber) {
                new PermitSubscriber(subscriber, permit, request, contextFor(permit), work, type).start();
            }
        };
        return permit.hasFallback()
                ? watched.onErrorResume(
                        PermitSubscriber.FallbackSignal.class, signal -> Mono.from(fallBack(signal, work, type)))
                : watched;
    }

    private ThreadContext contextFor(Permit permit) {
        return permit.hasFallback() || permit.timeout().isPresent() ? context() : ThreadContext.NONE;
    }

    /** Captures nothing on an event loop: the call resumes on that loop, whose thread-locals belong to no one call. */
    private ThreadContext context() {
        return ReactorThreads.isOnLoop()
                ? ThreadContext.NONE
                : admitter.threads().context();
    }

    private static Publisher<?> fallBack(
            PermitSubscriber.FallbackSignal signal, Invocation work, ReactiveReturnType type) {
        return type.run(() -> work.fallBack(signal.failure.fallback(), signal.failure.exception()));
    }
}
