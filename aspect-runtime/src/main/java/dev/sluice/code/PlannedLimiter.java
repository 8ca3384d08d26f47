package dev.sluice.code;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.Decision;
import dev.sluice.Limiter;
import dev.sluice.aop.CallAdmitter;
import dev.sluice.expression.Caller;
import dev.sluice.pipeline.Admission;
import dev.sluice.pipeline.Attempt;
import dev.sluice.pipeline.Guard;
import dev.sluice.pipeline.LimitStatus;
import dev.sluice.pipeline.Refusal;
import dev.sluice.plan.LimiterCall;
import dev.sluice.store.Claim;
import dev.sluice.store.KeyText;
import dev.sluice.store.Micros;
import dev.sluice.store.Quota;
import dev.sluice.store.Request;
import dev.sluice.store.Standing;
import dev.sluice.store.Verdict;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A limit as the plan in force has it.
 *
 * @param guard has the one limit, or none if that is disabled
 */
public record PlannedLimiter(
        Supplier<Guard<LimiterCall>> guard,
        CallAdmitter admitter,
        @Nullable String tier) implements Limiter {

    private static final Decision UNLIMITED = new Decision(true, Long.MAX_VALUE, Duration.ZERO);

    @Override
    public Limiter tier(String name) {
        return new PlannedLimiter(guard, admitter, name);
    }

    @Override
    public Decision tryAcquire(String key, long cost) {
        return decision(admitter.await(begin(key, cost, true), Caller.NOBODY, "Limiter.tryAcquire"));
    }

    @Override
    public CompletionStage<Decision> tryAcquireAsync(String key, long cost) {
        Attempt attempt = begin(key, cost, false);
        BiFunction<@Nullable Object, @Nullable Throwable, Decision> conclude =
                (done, failure) -> decision(admitter.conclude(attempt, Caller.NOBODY));
        return attempt.isDecided()
                ? attempt.decision().handle(conclude)
                : attempt.decision().handleAsync(conclude, admitter.threads().workersInContext());
    }

    @Override
    public Decision peek(String key) {
        return admitter.threads().await(peeking(key), "Limiter.peek");
    }

    @Override
    public CompletionStage<Decision> peekAsync(String key) {
        return forCaller(peeking(key));
    }

    @Override
    public Decision adjust(String key, long permits) {
        return admitter.threads().await(adjusting(key, permits), "Limiter.adjust");
    }

    @Override
    public CompletionStage<Decision> adjustAsync(String key, long permits) {
        return forCaller(adjusting(key, permits));
    }

    @Override
    public Decision reset(String key) {
        return admitter.threads().await(resetting(key), "Limiter.reset");
    }

    @Override
    public CompletionStage<Decision> resetAsync(String key) {
        return forCaller(resetting(key));
    }

    private Attempt begin(String key, long cost, boolean blocking) {
        return admitter.pipeline().begin(guard.get(), new LimiterCall(key, cost, tier), blocking);
    }

    private CompletableFuture<Decision> peeking(String key) {
        return submit(tiered(key), key, 1, claim -> Request.peek(List.of(claim)));
    }

    private CompletableFuture<Decision> adjusting(String key, long permits) {
        return submit(tiered(key).map(Quota::forAdjustments), key, permits, Request::adjust);
    }

    /** A window's tiers have usage of their own if their periods differ. */
    private CompletableFuture<Decision> resetting(String key) {
        Stream<Quota> all = guard.get().limits().stream().flatMap(limit -> limit.tiers().all().stream());
        return submit(Stream.concat(all, tiered(key)), key, 1, Request::reset).thenCompose(done -> peeking(key));
    }

    private Stream<Quota> tiered(String key) {
        return guard.get().limits().stream()
                .flatMap(limit -> limit.tiers().of(tier, requireNonNullElse(KeyText.of(key), "")).stream());
    }

    private CompletableFuture<Decision> submit(
            Stream<Quota> quotas, String key, long cost, Function<Claim, Request> request) {
        return quotas.map(quota -> admitter.pipeline()
                        .store()
                        .submit(request.apply(claim(quota, key, cost)))
                        .thenApply(Verdict::first))
                .reduce((first, second) -> first.thenCombine(second, Standing::and))
                .map(standing -> standing.thenApply(PlannedLimiter::decision))
                .orElseGet(() -> CompletableFuture.completedFuture(UNLIMITED));
    }

    private static Claim claim(Quota quota, String key, long cost) {
        return new Claim(quota, requireNonNullElse(KeyText.of(key), ""), cost);
    }

    private static Decision decision(Standing standing) {
        return new Decision(standing.fits(), standing.remaining(), Micros.toDuration(standing.retryAfter()));
    }

    /** The caller's callbacks must not run on the store's thread. */
    private CompletionStage<Decision> forCaller(CompletableFuture<Decision> future) {
        return future.isDone()
                ? future
                : future.whenCompleteAsync(
                        (decision, failure) -> {}, admitter.threads().workersInContext());
    }

    private static Decision decision(Admission admission) {
        List<LimitStatus> limits = admission.limits();
        long remaining = limits.isEmpty() ? 0 : limits.get(0).standing().remaining();
        if (admission instanceof Refusal refusal) {
            return new Decision(false, remaining, refusal.exception().retryAfter());
        }
        return limits.isEmpty() ? UNLIMITED : new Decision(true, remaining, Duration.ZERO);
    }
}
