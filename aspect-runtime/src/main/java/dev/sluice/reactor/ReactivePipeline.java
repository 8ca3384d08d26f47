package dev.sluice.reactor;

import dev.sluice.http.Outcomes;
import dev.sluice.pipeline.Admission;
import dev.sluice.pipeline.Attempt;
import dev.sluice.pipeline.Call;
import dev.sluice.pipeline.Failure;
import dev.sluice.pipeline.Guard;
import dev.sluice.pipeline.Permit;
import dev.sluice.pipeline.Pipeline;
import dev.sluice.pipeline.Refusal;
import java.util.Optional;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.util.ClassUtils;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** The pipeline for publishers, shared by methods and routes. Subscribe to each result once, and at once. */
public final class ReactivePipeline {

    private static final boolean NETTY =
            ClassUtils.isPresent("io.netty.util.internal.ThreadExecutorMap", ReactivePipeline.class.getClassLoader());

    private static final Executor ELASTIC = task -> Schedulers.boundedElastic().schedule(task);
    private static final Executor PARALLEL = task -> Schedulers.parallel().schedule(task);

    private final Pipeline pipeline;

    public ReactivePipeline(Pipeline pipeline) {
        this.pipeline = pipeline;
    }

    /** @param blocking whether to await the decision on this thread */
    public Mono<Object> mono(Guard guard, Call call, boolean blocking, Target target) {
        Attempt attempt = pipeline.begin(guard, call, blocking);
        return blocking || attempt.isDecided()
                ? one(attempt.conclude(), target)
                : later(attempt).flatMap(decided -> one(decided.conclude(), target));
    }

    public Flux<Object> flux(Guard guard, Call call, boolean blocking, Target target) {
        Attempt attempt = pipeline.begin(guard, call, blocking);
        return blocking || attempt.isDecided()
                ? many(attempt.conclude(), target)
                : later(attempt).flatMapMany(decided -> many(decided.conclude(), target));
    }

    /** Leaves the store's thread for one like the subscriber's, so that code which could block still can. */
    private static Mono<Attempt> later(Attempt attempt) {
        Executor resume =
                !Schedulers.isInNonBlockingThread() ? ELASTIC : NETTY ? NettyLoops.currentOr(PARALLEL) : PARALLEL;
        return Mono.create(sink -> {
            sink.onCancel(attempt::abandon);
            attempt.whenDecided(resume, () -> sink.success(attempt));
        });
    }

    private static Mono<Object> one(Admission admission, Target target) {
        if (!(admission instanceof Permit permit)) {
            return Mono.from(refuse((Refusal) admission, target));
        }
        Mono<Object> body = Mono.defer(() -> Mono.from(target.call(permit)));
        if (!permit.isWatched()) {
            return body;
        }
        return deadline(permit)
                .map(late -> body.timeout(late, Mono.error(permit::timedOut)))
                .orElse(body)
                .materialize()
                .doOnCancel(permit::cancel)
                .flatMap(signal -> Mono.from(end(permit, target, signal.get(), signal.getThrowable())));
    }

    private static Flux<Object> many(Admission admission, Target target) {
        if (!(admission instanceof Permit permit)) {
            return Flux.from(refuse((Refusal) admission, target));
        }
        Flux<Object> body = Flux.defer(() -> Flux.from(target.call(permit)));
        if (!permit.isWatched()) {
            return body;
        }
        return deadline(permit)
                .map(late -> body.timeout(late, element -> Mono.never(), Mono.error(permit::timedOut)))
                .orElse(body)
                .doOnNext(element -> permit.answering())
                .doOnComplete(() -> permit.settle(target.outcome(null)))
                .doOnCancel(permit::cancel)
                .onErrorResume(error -> end(permit, target, null, error));
    }

    private static Publisher<?> refuse(Refusal refusal, Target target) {
        return target.fallBack(refusal.fallback(), refusal.exception());
    }

    /** Signals at the timeout, unless the answer has begun by then. */
    private static Optional<Mono<Long>> deadline(Permit permit) {
        return permit.timeout()
                .map(timeout ->
                        Mono.delay(timeout).filter(tick -> permit.isSilent()).switchIfEmpty(Mono.never()));
    }

    private static Publisher<?> end(Permit permit, Target target, @Nullable Object value, @Nullable Throwable error) {
        Failure failure = permit.settle(error != null ? Outcomes.ofException(error) : target.outcome(value));
        if (failure != null && target.canAnswer(failure)) {
            return target.fallBack(failure.fallback(), failure.exception());
        }
        return error != null ? Mono.error(error) : Mono.justOrEmpty(value);
    }
}
