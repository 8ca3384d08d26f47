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
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/** The pipeline for publishers, shared by methods and routes. Subscribe to each result once, and at once. */
public final class ReactivePipeline {

    private final Pipeline pipeline;

    public ReactivePipeline(Pipeline pipeline) {
        this.pipeline = pipeline;
    }

    /** @param blocking whether to await the decision on this thread */
    public Mono<Object> mono(Guard guard, Call call, boolean blocking, Target target) {
        Attempt attempt = pipeline.begin(guard, call, blocking);
        return blocking || attempt.isDecided()
                ? run(attempt.conclude(), target)
                : later(attempt).flatMap(decided -> run(decided.conclude(), target));
    }

    /** Leaves the store's thread for one like the subscriber's, so that code which could block still can. */
    private static Mono<Attempt> later(Attempt attempt) {
        Scheduler resume = Schedulers.isInNonBlockingThread() ? Schedulers.parallel() : Schedulers.boundedElastic();
        return Mono.fromFuture(attempt.decided()).publishOn(resume);
    }

    private static Mono<Object> run(Admission admission, Target target) {
        if (admission instanceof Refusal refusal) {
            return Mono.from(target.fallBack(refusal.fallback(), refusal.exception()));
        }
        Permit permit = (Permit) admission;
        Mono<Object> body = Mono.defer(() -> Mono.from(target.call(permit)));
        if (!permit.isWatched()) {
            return body;
        }
        return body.materialize().doOnCancel(permit::cancel).flatMap(signal -> {
            Throwable error = signal.getThrowable();
            Failure failure = permit.settle(error != null ? Outcomes.ofException(error) : target.outcome(signal.get()));
            if (failure != null && target.canAnswer(failure)) {
                return Mono.from(target.fallBack(failure.fallback(), failure.exception()));
            }
            return error != null ? Mono.error(error) : Mono.justOrEmpty(signal.get());
        });
    }
}
