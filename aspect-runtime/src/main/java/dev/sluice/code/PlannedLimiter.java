package dev.sluice.code;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.Decision;
import dev.sluice.Limiter;
import dev.sluice.aop.Threads;
import dev.sluice.pipeline.Admission;
import dev.sluice.pipeline.Attempt;
import dev.sluice.pipeline.Call;
import dev.sluice.pipeline.Caller;
import dev.sluice.pipeline.Guard;
import dev.sluice.pipeline.Limit;
import dev.sluice.pipeline.Pipeline;
import dev.sluice.pipeline.Refusal;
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
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A limit as the plan in force has it, with the key, cost and tier as the call's arguments. */
public final class PlannedLimiter implements Limiter {

    private static final Decision UNLIMITED = new Decision(true, Long.MAX_VALUE, Duration.ZERO);

    /** What limiters need of the runtime. */
    public record Parts(Pipeline pipeline, Threads threads) {}

    private final Supplier<Guard> guard;
    private final Parts parts;
    private final @Nullable String tier;

    /** @param guard has the one limit, or none if that is disabled */
    public PlannedLimiter(Supplier<Guard> guard, Parts parts, @Nullable String tier) {
        this.guard = guard;
        this.parts = parts;
        this.tier = tier;
    }

    @Override
    public Limiter tier(String name) {
        return new PlannedLimiter(guard, parts, name);
    }

    @Override
    public Decision tryAcquire(String key, long cost) {
        Code caller = new Code();
        return caller.decision(parts.threads.await(begin(key, cost, caller, true), "Limiter.tryAcquire"));
    }

    @Override
    public CompletionStage<Decision> tryAcquireAsync(String key, long cost) {
        Code caller = new Code();
        return begin(key, cost, caller, false).concludeOn(parts.threads::workersInContext, caller::decision);
    }

    @Override
    public Decision peek(String key) {
        return parts.threads.await(peeking(key), "Limiter.peek");
    }

    @Override
    public CompletionStage<Decision> peekAsync(String key) {
        return forCaller(peeking(key));
    }

    @Override
    public Decision adjust(String key, long permits) {
        return parts.threads.await(adjusting(key, permits), "Limiter.adjust");
    }

    @Override
    public CompletionStage<Decision> adjustAsync(String key, long permits) {
        return forCaller(adjusting(key, permits));
    }

    @Override
    public Decision reset(String key) {
        return parts.threads.await(resetting(key), "Limiter.reset");
    }

    @Override
    public CompletionStage<Decision> resetAsync(String key) {
        return forCaller(resetting(key));
    }

    private Attempt begin(String key, long cost, Caller caller, boolean blocking) {
        return parts.pipeline.begin(guard.get(), new Call(new Object[] {key, cost, tier}, caller), blocking);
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
        return quotas.map(quota -> parts.pipeline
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
                : future.whenCompleteAsync((decision, failure) -> {}, parts.threads.workersInContext());
    }

    /** Takes the report that a request would get. */
    private static final class Code implements Caller {
        private long remaining = -1;

        @Override
        public @Nullable String get(Fact fact, String name) {
            return null;
        }

        @Override
        public String report(Limit limit, Quota quota, Standing standing, boolean paid) {
            remaining = standing.remaining();
            return limit.label();
        }

        Decision decision(Admission admission) {
            if (admission instanceof Refusal refusal) {
                return new Decision(
                        false, Math.max(0, remaining), refusal.exception().retryAfter());
            }
            return remaining < 0 ? UNLIMITED : new Decision(true, remaining, Duration.ZERO);
        }
    }
}
