package dev.sluice.internal.entry.limiter;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.Decision;
import dev.sluice.Limiter;
import dev.sluice.internal.config.expression.RequestView;
import dev.sluice.internal.config.plan.LimiterCall;
import dev.sluice.internal.engine.pipeline.Admission;
import dev.sluice.internal.engine.pipeline.Guard;
import dev.sluice.internal.engine.pipeline.LimitStatus;
import dev.sluice.internal.engine.pipeline.PendingAdmission;
import dev.sluice.internal.engine.pipeline.Refusal;
import dev.sluice.internal.entry.CallAdmitter;
import dev.sluice.internal.store.Balance;
import dev.sluice.internal.store.Charge;
import dev.sluice.internal.store.KeyFormatter;
import dev.sluice.internal.store.Micros;
import dev.sluice.internal.store.Quota;
import dev.sluice.internal.store.StoreRequest;
import dev.sluice.internal.store.Verdict;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A {@link Limiter} that gets its guard from the current plan at each call. A disabled limit's guard is empty. */
public record DefaultLimiter(
        Supplier<Guard<LimiterCall>> guard,
        CallAdmitter admitter,
        @Nullable String tier) implements Limiter {

    private static final Decision UNLIMITED = new Decision(true, Long.MAX_VALUE, Duration.ZERO);

    @Override
    public Limiter tier(String name) {
        return new DefaultLimiter(guard, admitter, name);
    }

    @Override
    public Decision tryAcquire(String key, long cost) {
        return decision(admitter.await(begin(key, cost, true), RequestView.NONE, "Limiter.tryAcquire"));
    }

    @Override
    public CompletionStage<Decision> tryAcquireAsync(String key, long cost) {
        PendingAdmission pending = begin(key, cost, false);
        BiFunction<@Nullable Object, @Nullable Throwable, Decision> conclude =
                (done, failure) -> decision(admitter.conclude(pending, RequestView.NONE));
        return pending.isDecided()
                ? pending.decision().handle(conclude)
                : pending.decision().handleAsync(conclude, admitter.threads().workersInContext());
    }

    @Override
    public Decision peek(String key) {
        return admitter.threads().await(peeking(key), "Limiter.peek");
    }

    @Override
    public CompletionStage<Decision> peekAsync(String key) {
        return completeOnWorker(peeking(key));
    }

    @Override
    public Decision adjust(String key, long permits) {
        return admitter.threads().await(adjusting(key, permits), "Limiter.adjust");
    }

    @Override
    public CompletionStage<Decision> adjustAsync(String key, long permits) {
        return completeOnWorker(adjusting(key, permits));
    }

    @Override
    public Decision reset(String key) {
        return admitter.threads().await(resetting(key), "Limiter.reset");
    }

    @Override
    public CompletionStage<Decision> resetAsync(String key) {
        return completeOnWorker(resetting(key));
    }

    private PendingAdmission begin(String key, long cost, boolean blocking) {
        return admitter.pipeline().begin(guard.get(), new LimiterCall(key, cost, tier), blocking);
    }

    private CompletableFuture<Decision> peeking(String key) {
        return submit(tierQuotas(key), key, 1, charge -> StoreRequest.peek(List.of(charge)));
    }

    private CompletableFuture<Decision> adjusting(String key, long permits) {
        return submit(tierQuotas(key).map(Quota::forAdjustments), key, permits, StoreRequest::adjust);
    }

    /** Resets every tier, since a window keeps separate usage for tiers with different periods. */
    private CompletableFuture<Decision> resetting(String key) {
        Stream<Quota> all = guard.get().limits().stream().flatMap(limit -> limit.tiers().all().stream());
        return submit(Stream.concat(all, tierQuotas(key)), key, 1, StoreRequest::reset)
                .thenCompose(done -> peeking(key));
    }

    private Stream<Quota> tierQuotas(String key) {
        return guard.get().limits().stream()
                .flatMap(limit -> limit.tiers().of(tier, requireNonNullElse(KeyFormatter.of(key), "")).stream())
                .filter(Quota::hasRate);
    }

    private CompletableFuture<Decision> submit(
            Stream<Quota> quotas, String key, long cost, Function<Charge, StoreRequest> request) {
        return quotas.map(quota -> admitter.pipeline()
                        .store()
                        .submit(request.apply(charge(quota, key, cost)))
                        .thenApply(Verdict::first))
                .reduce((first, second) -> first.thenCombine(second, Balance::and))
                .map(balance -> balance.thenApply(DefaultLimiter::decision))
                .orElseGet(() -> CompletableFuture.completedFuture(UNLIMITED));
    }

    private static Charge charge(Quota quota, String key, long cost) {
        return new Charge(quota, requireNonNullElse(KeyFormatter.of(key), ""), cost);
    }

    private static Decision decision(Balance balance) {
        return new Decision(balance.fits(), balance.remaining(), Micros.toDuration(balance.retryAfter()));
    }

    /** Moves completion to a worker, since the application's callbacks must not run on the store's thread. */
    private CompletionStage<Decision> completeOnWorker(CompletableFuture<Decision> future) {
        return future.isDone()
                ? future
                : future.whenCompleteAsync(
                        (decision, failure) -> {}, admitter.threads().workersInContext());
    }

    private static Decision decision(Admission admission) {
        List<LimitStatus> limits = admission.limits();
        long remaining = limits.isEmpty() ? 0 : limits.get(0).balance().remaining();
        if (admission instanceof Refusal refusal) {
            return new Decision(false, remaining, refusal.exception().retryAfter());
        }
        return limits.isEmpty() ? UNLIMITED : new Decision(true, remaining, Duration.ZERO);
    }
}
