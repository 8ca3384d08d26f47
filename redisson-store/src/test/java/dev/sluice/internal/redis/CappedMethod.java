package dev.sluice.internal.redis;

import dev.sluice.SluiceListener;
import dev.sluice.internal.config.expression.Call;
import dev.sluice.internal.config.expression.ExpressionScope;
import dev.sluice.internal.config.expression.RequestView;
import dev.sluice.internal.config.plan.Declaration;
import dev.sluice.internal.config.plan.EntryPoint;
import dev.sluice.internal.config.plan.FallbackCauses;
import dev.sluice.internal.config.plan.GuardHolder;
import dev.sluice.internal.config.plan.PathSupport;
import dev.sluice.internal.config.plan.Planner;
import dev.sluice.internal.config.plan.RateOverrides;
import dev.sluice.internal.config.settings.Origin;
import dev.sluice.internal.config.settings.Settings;
import dev.sluice.internal.config.settings.Source;
import dev.sluice.internal.engine.breaker.BreakerRegistry;
import dev.sluice.internal.engine.pipeline.Guard;
import dev.sluice.internal.engine.pipeline.PendingAdmission;
import dev.sluice.internal.engine.pipeline.Pipeline;
import dev.sluice.internal.engine.waiting.WaitingCapacity;
import dev.sluice.internal.store.Charge;
import dev.sluice.internal.store.Quota;
import dev.sluice.internal.store.Scheduler;
import dev.sluice.internal.store.StoreRequest;
import io.github.resilience4j.circuitbreaker.CircuitBreakerRegistry;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.mock.env.MockEnvironment;

/** One instance's handler {@code call(user)} behind the real pipeline. It has every rule that the properties name. */
public final class CappedMethod implements EntryPoint, AutoCloseable {

    private static final SluiceListener DEAF = new SluiceListener() {};

    private final RedisStore store;
    private final Pipeline pipeline;
    private final Guard<Call> guard;

    /** @param properties without the prefix {@code sluice.} */
    public CappedMethod(RedisStore store, Scheduler scheduler, String... properties) {
        this.store = store;
        MockEnvironment environment = new MockEnvironment();
        TestPropertyValues.of(Stream.of(properties).map(property -> "sluice." + property))
                .applyTo(environment);
        BreakerRegistry breakers = new BreakerRegistry(
                CircuitBreakerRegistry.ofDefaults(), name -> List.of(), () -> scheduler.now() * 1000, DEAF);
        Planner planner = new Planner(
                Settings.from(environment),
                breakers,
                new RateOverrides(),
                PathSupport.NONE,
                new DefaultListableBeanFactory());
        GuardHolder holder = planner.addEntryPoint(
                this,
                new Declaration(
                        named("limits.", properties).toList(),
                        named("breakers.", properties).findFirst().orElse(null)));
        planner.plan();
        guard = holder.guard();
        pipeline = new Pipeline(
                store, scheduler, new WaitingCapacity(50), new WaitingCapacity(10_000), DEAF, Runnable::run);
    }

    private static Stream<Source> named(String prefix, String... properties) {
        return Stream.of(properties)
                .filter(property -> property.startsWith(prefix))
                .map(property -> property.split("\\.", 3)[1])
                .distinct()
                .map(name -> new Source(new Origin(Origin.Kind.ANNOTATION, "a method", ""), Map.of("name", name)));
    }

    public PendingAdmission begin(String user) {
        return pipeline.begin(guard, new Call(new Object[] {user}, RequestView.NONE), false);
    }

    public Quota quota(String limit) {
        return guard.limits().stream()
                .filter(each -> each.name().equals(limit))
                .findFirst()
                .orElseThrow()
                .tiers()
                .plain();
    }

    /** The slots that Redis holds for the key, or those that this instance counts as its own if they are more. */
    public CompletableFuture<Long> slots(String limit, String key) {
        return used(quota(limit).slots(), key);
    }

    public CompletableFuture<Long> used(Quota quota, String key) {
        return store.submit(StoreRequest.peek(List.of(new Charge(quota, key, 1))))
                .thenApply(verdict -> verdict.first().used());
    }

    public boolean reachesRedis() {
        return store.isAvailable();
    }

    @Override
    public void close() {
        store.close();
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
        return List.of(new ExpressionScope.Variable("user", String.class));
    }

    @Override
    public boolean sendsResponses() {
        return true;
    }

    @Override
    public String checkFallback(String fallback, FallbackCauses causes) {
        return fallback;
    }
}
