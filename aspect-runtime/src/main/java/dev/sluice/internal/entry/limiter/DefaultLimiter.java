package dev.sluice.internal.entry.limiter;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.Decision;
import dev.sluice.Limiter;
import dev.sluice.RateLimitExceededException;
import dev.sluice.internal.config.expression.RequestView;
import dev.sluice.internal.config.plan.LimiterCall;
import dev.sluice.internal.engine.pipeline.Admission;
import dev.sluice.internal.engine.pipeline.Guard;
import dev.sluice.internal.engine.pipeline.Limit;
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
import dev.sluice.internal.store.UsageKey;
import dev.sluice.internal.store.Verdict;
import java.time.Duration;
import java.time.LocalDate;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A {@link Limiter} that gets its guard from the current plan at each call. A disabled limit's guard is empty. */
public record DefaultLimiter(
        Supplier<Guard<LimiterCall>> guard,
        CallAdmitter admitter,
        @Nullable String tier,
        @Nullable LocalDate cycleStart)
        implements Limiter {

    private static final Decision UNLIMITED = new Decision(true, Long.MAX_VALUE, Duration.ZERO);

    public DefaultLimiter(Supplier<Guard<LimiterCall>> guard, CallAdmitter admitter) {
        this(guard, admitter, null, null);
    }

    @Override
    public Limiter tier(String name) {
        return new DefaultLimiter(guard, admitter, name, cycleStart);
    }

    @Override
    public Limiter cycleStart(LocalDate date) {
        return new DefaultLimiter(guard, admitter, tier, date);
    }

    @Override
    public Decision tryAcquire(String key, long cost) {
        Decision decided = decideAtOnce(key, cost);
        return decided != null
                ? decided
                : decision(admitter.await(begin(key, cost, true), RequestView.NONE, "Limiter.tryAcquire"));
    }

    @Override
    public CompletionStage<Decision> tryAcquireAsync(String key, long cost) {
        Decision decided = decideAtOnce(key, cost);
        return decided != null ? CompletableFuture.completedFuture(decided) : whenDecided(begin(key, cost, false));
    }

    private CompletionStage<Decision> whenDecided(PendingAdmission pending) {
        if (!pending.isDecided()) {
            return pending.decision()
                    .handleAsync(
                            (done, failure) -> conclude(pending),
                            admitter.threads().workersInContext());
        }
        try {
            return CompletableFuture.completedFuture(conclude(pending));
        } catch (RuntimeException e) {
            return CompletableFuture.failedFuture(new CompletionException(e));
        }
    }

    private Decision conclude(PendingAdmission pending) {
        return decision(admitter.conclude(pending, RequestView.NONE));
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

    /** Null if the call needs the whole pipeline, as for a missing key or a billing date. */
    private @Nullable Decision decideAtOnce(String key, long cost) {
        List<Limit<LimiterCall>> limits = guard.get().limits();
        if (limits.isEmpty() || KeyFormatter.of(key) == null) {
            return null;
        }
        Limit<LimiterCall> limit = limits.get(0);
        Quota quota = limit.tiers().of(tier, key).orElse(null);
        if (quota == null || quota.rate().months() > 0) {
            return null;
        }
        Balance balance = admitter.pipeline().decideAtOnce(limit, quota, key, cost);
        if (balance == null) {
            return null;
        }
        Duration retryAfter = Micros.toDuration(balance.retryAfter());
        if (!balance.fits()) {
            admitter.listener()
                    .onRefusal(new RateLimitExceededException(limit.name(), retryAfter, List.of(limit.label())), key);
        }
        return decision(balance.fits(), retryAfter, quota, balance);
    }

    private PendingAdmission begin(String key, long cost, boolean blocking) {
        return admitter.pipeline().begin(guard.get(), new LimiterCall(key, cost, tier, cycleStart), blocking);
    }

    private CompletableFuture<Decision> peeking(String key) {
        return forQuota(
                key,
                (limit, quota) -> submit(StoreRequest.peek(
                        List.of(new Charge(quota, UsageKey.of(quota, formatted(key)), 1, limit.maxWait())))));
    }

    private CompletableFuture<Decision> adjusting(String key, long permits) {
        return forQuota(key, (limit, quota) -> {
            Charge charge = new Charge(quota.forAdjustments(), formatted(key), permits);
            CompletableFuture<Balance> after = submit(StoreRequest.adjust(charge));
            admitter.pipeline().thresholds().check(limit, formatted(key), charge, after);
            return after;
        });
    }

    /** Resets every tier, since a window keeps separate usage for tiers with different periods. */
    private CompletableFuture<Decision> resetting(String key) {
        CompletableFuture<?>[] resets = guard.get().limits().stream()
                .flatMap(limit -> Stream.concat(limit.tiers().all().stream(), quota(limit, key).stream()))
                .map(quota -> submit(StoreRequest.reset(new Charge(quota, formatted(key), 1))))
                .toArray(CompletableFuture<?>[]::new);
        return CompletableFuture.allOf(resets).thenCompose(done -> peeking(key));
    }

    private Optional<Quota> quota(Limit<LimiterCall> limit, String key) {
        LocalDate date = limit.terms()
                .cycleStart()
                .apply(new LimiterCall(key, 0, tier, cycleStart))
                .join();
        return limit.tiers().of(tier, formatted(key)).filter(Quota::hasRate).map(quota -> quota.startingOn(date));
    }

    private CompletableFuture<Decision> forQuota(
            String key, BiFunction<Limit<LimiterCall>, Quota, CompletableFuture<Balance>> operation) {
        return guard.get().limits().stream()
                .findFirst()
                .flatMap(limit -> quota(limit, key)
                        .map(quota -> operation
                                .apply(limit, quota)
                                .thenApply(balance -> decision(
                                        balance.fits(), Micros.toDuration(balance.retryAfter()), quota, balance))))
                .orElseGet(() -> CompletableFuture.completedFuture(UNLIMITED));
    }

    private CompletableFuture<Balance> submit(StoreRequest request) {
        return admitter.pipeline().store().submit(request).thenApply(Verdict::first);
    }

    private static String formatted(String key) {
        return requireNonNullElse(KeyFormatter.of(key), "");
    }

    private static Decision decision(boolean allowed, Duration retryAfter, Quota quota, Balance balance) {
        return new Decision(
                allowed,
                balance.remaining(),
                retryAfter,
                quota.capacity(),
                balance.used(),
                Micros.toDuration(balance.fullReset()));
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
        boolean allowed = !(admission instanceof Refusal);
        Duration retryAfter =
                admission instanceof Refusal refusal ? refusal.exception().retryAfter() : Duration.ZERO;
        if (limits.isEmpty()) {
            return allowed ? UNLIMITED : new Decision(false, 0, retryAfter);
        }
        return decision(
                allowed, retryAfter, limits.get(0).quota(), limits.get(0).balance());
    }
}
