package dev.sluice.gateway.stock;

import dev.sluice.http.Outcomes;
import dev.sluice.pipeline.Caller;
import dev.sluice.pipeline.Failure;
import dev.sluice.pipeline.Limit;
import dev.sluice.pipeline.Outcome;
import dev.sluice.pipeline.Permit;
import dev.sluice.reactor.Target;
import dev.sluice.store.Quota;
import dev.sluice.store.Standing;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.cloud.gateway.filter.ratelimit.RateLimiter.Response;
import reactor.core.publisher.Mono;

/** Turns the pipeline's decision on one request into the gateway's {@link Response}. The filter does the rest. */
final class Answer implements Caller, Target {

    private final RouteBucket bucket;

    /** Until the store reports; the gateway's limiter also says -1 when it does not know. */
    private long remaining = -1;

    Answer(RouteBucket bucket) {
        this.bucket = bucket;
    }

    @Override
    public @Nullable String get(Fact fact, String name) {
        return null;
    }

    @Override
    public String report(Limit limit, Quota quota, Standing standing, boolean paid) {
        remaining = standing.remaining();
        return limit.label();
    }

    @Override
    public Publisher<?> call(Permit permit) {
        return response(true);
    }

    @Override
    public Publisher<?> fallBack(@Nullable String fallback, Throwable cause) {
        bucket.countRefusal().run();
        return response(false);
    }

    @Override
    public Outcome outcome(@Nullable Object result) {
        return Outcomes.ofResult(result, status());
    }

    @Override
    public boolean canAnswer(Failure failure) {
        return false;
    }

    private Mono<Response> response(boolean allowed) {
        return Mono.just(new Response(allowed, bucket.headers().of(bucket.arguments(), remaining)));
    }
}
