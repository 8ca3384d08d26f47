package dev.sluice.internal.redis.simulation;

import dev.sluice.Limiter;
import dev.sluice.SluiceListener;
import dev.sluice.internal.config.expression.Call;
import dev.sluice.internal.config.expression.ExpressionScope;
import dev.sluice.internal.config.expression.RequestView;
import dev.sluice.internal.config.path.PathRules;
import dev.sluice.internal.config.plan.Declaration;
import dev.sluice.internal.config.plan.EntryPoint;
import dev.sluice.internal.config.plan.FallbackCauses;
import dev.sluice.internal.config.plan.GuardHolder;
import dev.sluice.internal.config.plan.PathSupport;
import dev.sluice.internal.config.plan.Planner;
import dev.sluice.internal.config.plan.RateOverrides;
import dev.sluice.internal.config.settings.Origin;
import dev.sluice.internal.config.settings.PathStage;
import dev.sluice.internal.config.settings.Settings;
import dev.sluice.internal.config.settings.Source;
import dev.sluice.internal.engine.breaker.BreakerRegistry;
import dev.sluice.internal.engine.pipeline.Admission;
import dev.sluice.internal.engine.pipeline.Guard;
import dev.sluice.internal.engine.pipeline.PendingAdmission;
import dev.sluice.internal.engine.pipeline.Permit;
import dev.sluice.internal.engine.pipeline.Pipeline;
import dev.sluice.internal.engine.waiting.WaitingCapacity;
import dev.sluice.internal.entry.CallAdmitter;
import dev.sluice.internal.entry.context.CallThreads;
import dev.sluice.internal.entry.limiter.DefaultLimiter;
import dev.sluice.internal.ops.OperatorActions;
import dev.sluice.internal.ops.OverrideSynchronizer;
import dev.sluice.internal.ops.RuleLookup;
import dev.sluice.internal.redis.RedisSettings;
import dev.sluice.internal.redis.RedisStore;
import dev.sluice.internal.store.SharedMap;
import dev.sluice.internal.store.SharedStore;
import dev.sluice.internal.store.Store;
import dev.sluice.internal.store.TestScheduler;
import dev.sluice.internal.store.memory.MemoryBudget;
import dev.sluice.internal.store.memory.MemorySharedMap;
import io.github.resilience4j.circuitbreaker.CircuitBreakerRegistry;
import java.time.Duration;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.redisson.api.RedissonClient;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.mock.env.MockEnvironment;

/** One application with one guarded method, wired as the auto-configuration does it, but on the scheduler's time. */
final class Instance implements EntryPoint {
    private static final SluiceListener DEAF = new SluiceListener() {};

    final Store store;
    final BreakerRegistry breakers;
    final OperatorActions operator;
    private final Planner planner;
    private final Pipeline pipeline;
    private final OverrideSynchronizer synchronizer;
    private final CallAdmitter admitter;
    private final GuardHolder holder;

    Instance(Store store, TestScheduler time, List<String> limits, boolean breaker, Map<String, String> properties) {
        this(store, time, limits, breaker, properties, DEAF);
    }

    /** @param limits the names of the method's limits, whose settings are in the properties */
    Instance(
            Store store,
            TestScheduler time,
            List<String> limits,
            boolean breaker,
            Map<String, String> properties,
            SluiceListener listener) {
        this.store = store;
        RateOverrides overrides = new RateOverrides();
        SharedMap sharedMap =
                store instanceof SharedStore shared ? shared.sharedMap() : new MemorySharedMap(time.clock);
        breakers = new BreakerRegistry(
                CircuitBreakerRegistry.ofDefaults(), name -> List.of(), () -> time.now() * 1000, DEAF);
        planner = new Planner(
                settings(properties), breakers, overrides, PathSupport.SERVLET, new DefaultListableBeanFactory());
        holder = planner.addEntryPoint(
                this,
                new Declaration(limits.stream().map(Instance::named).toList(), breaker ? named("backend") : null));
        pipeline = new Pipeline(
                store, time, new WaitingCapacity(50), new WaitingCapacity(10_000), listener, Runnable::run);
        admitter =
                new CallAdmitter(pipeline, new CallThreads(() -> RequestView.NONE, () -> false, Runnable::run), DEAF);
        synchronizer = new OverrideSynchronizer(sharedMap, () -> 1, overrides, breakers);
        operator = new OperatorActions(new RuleLookup(planner, admitter, sharedMap, synchronizer), "admin");
        planner.plan();
    }

    static RedisStore redis(Network network, TestScheduler time, String namespace, int instances) {
        RedissonClient client = network.client();
        RedisSettings settings = new RedisSettings(namespace, Duration.ofMillis(250), true, instances);
        return new RedisStore(() -> client, settings, time.clock, time, MemoryBudget.ofKeys(100_000));
    }

    /** Passes the rules by path, as a filter does, and then the method's. Only the last admission can be a refusal. */
    CompletableFuture<List<Admission>> call(Request request) {
        PathRules rules = planner.plan().pathRules();
        List<Guard<Call>> guards = new ArrayList<>();
        if (rules != null) {
            guards.addAll(request.charges.take(rules.matching("GET", request.path), PathStage.AFTER_SECURITY));
        }
        guards.add(holder.guard());
        List<Admission> admissions = new ArrayList<>();
        CompletableFuture<Boolean> passed = CompletableFuture.completedFuture(true);
        for (Guard<Call> guard : guards) {
            passed = passed.thenCompose(soFar -> !soFar
                    ? CompletableFuture.completedFuture(false)
                    : admit(guard, request).thenApply(admission -> {
                        admissions.add(admission);
                        request.charges.add(admission, admission.limits());
                        return admission instanceof Permit;
                    }));
        }
        return passed.thenApply(all -> admissions);
    }

    private CompletableFuture<Admission> admit(Guard<Call> guard, Request request) {
        PendingAdmission attempt = pipeline.begin(guard, new Call(request.arguments(), request), false);
        return attempt.decision().handle((done, failure) -> attempt.conclude());
    }

    Limiter limiter(String name) {
        return new DefaultLimiter(planner.forLimiter(name), admitter);
    }

    void refresh(Map<String, String> properties) {
        planner.replaceSettings(settings(properties));
    }

    void readOrders() {
        synchronizer.catchUp(Duration.ofSeconds(10));
    }

    boolean isDegraded() {
        return store instanceof SharedStore shared && !shared.isAvailable();
    }

    void stop() {
        if (store instanceof RedisStore redis) {
            redis.close();
        }
    }

    private static Source named(String name) {
        return new Source(new Origin(Origin.Kind.ANNOTATION, "a method", ""), Map.of("name", name));
    }

    private static Settings settings(Map<String, String> properties) {
        MockEnvironment environment = new MockEnvironment();
        properties.forEach(environment::setProperty);
        return Settings.from(environment);
    }

    @Override
    public String name() {
        return "method";
    }

    @Override
    public String identity() {
        return name();
    }

    @Override
    public List<ExpressionScope.Variable> parameters() {
        return List.of(
                new ExpressionScope.Variable("user", String.class),
                new ExpressionScope.Variable("cost", Long.class),
                new ExpressionScope.Variable("tier", String.class),
                new ExpressionScope.Variable("actual", Long.class),
                new ExpressionScope.Variable("date", LocalDate.class));
    }

    @Override
    public String checkFallback(String fallback, FallbackCauses causes) {
        return fallback;
    }
}
