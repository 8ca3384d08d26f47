package dev.sluice.redis.simulation;

import dev.sluice.Limiter;
import dev.sluice.SluiceListener;
import dev.sluice.aop.CallAdmitter;
import dev.sluice.aop.Threads;
import dev.sluice.breaker.Breakers;
import dev.sluice.code.PlannedLimiter;
import dev.sluice.control.Desk;
import dev.sluice.control.Obedience;
import dev.sluice.control.Operator;
import dev.sluice.expression.Call;
import dev.sluice.expression.Caller;
import dev.sluice.expression.Scope;
import dev.sluice.memory.MemoryBoard;
import dev.sluice.memory.MemoryBudget;
import dev.sluice.pipeline.Admission;
import dev.sluice.pipeline.Attempt;
import dev.sluice.pipeline.Pipeline;
import dev.sluice.pipeline.Seats;
import dev.sluice.plan.Causes;
import dev.sluice.plan.Declaration;
import dev.sluice.plan.Overrides;
import dev.sluice.plan.Place;
import dev.sluice.plan.Planner;
import dev.sluice.plan.Site;
import dev.sluice.redis.RedisSettings;
import dev.sluice.redis.RedisStore;
import dev.sluice.settings.Origin;
import dev.sluice.settings.Settings;
import dev.sluice.settings.Source;
import dev.sluice.store.Board;
import dev.sluice.store.SharedStore;
import dev.sluice.store.Store;
import dev.sluice.store.TestScheduler;
import io.github.resilience4j.circuitbreaker.CircuitBreakerRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.redisson.api.RedissonClient;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.mock.env.MockEnvironment;

/** One application with one guarded method, wired as the auto-configuration does it, but on the scheduler's time. */
final class Instance implements Place {
    private static final SluiceListener DEAF = new SluiceListener() {};

    final Store store;
    final Breakers breakers;
    final Operator operator;
    private final Planner planner;
    private final Pipeline pipeline;
    private final Obedience obedience;
    private final CallAdmitter admitter;
    private final Site site;

    /** @param limits the names of the method's limits, whose settings are in the properties */
    Instance(Store store, TestScheduler time, List<String> limits, boolean breaker, Map<String, String> properties) {
        this.store = store;
        Overrides overrides = new Overrides();
        Board board = store instanceof SharedStore shared ? shared.board() : new MemoryBoard(time.clock);
        breakers = new Breakers(CircuitBreakerRegistry.ofDefaults(), name -> List.of(), () -> time.now() * 1000, DEAF);
        planner = new Planner(settings(properties), breakers, overrides, new DefaultListableBeanFactory());
        site = planner.addMethod(
                this,
                new Declaration(limits.stream().map(Instance::named).toList(), breaker ? named("backend") : null));
        pipeline = new Pipeline(store, time, new Seats(50), new Seats(10_000));
        admitter = new CallAdmitter(pipeline, new Threads(() -> Caller.NOBODY, () -> false, Runnable::run), DEAF);
        obedience = new Obedience(board, () -> 1, overrides, breakers);
        operator = new Operator(new Desk(planner, admitter, board, obedience), "admin");
        planner.plan();
    }

    static RedisStore redis(Network network, TestScheduler time, String namespace, int instances) {
        RedissonClient client = network.client();
        RedisSettings settings = new RedisSettings(namespace, Duration.ofMillis(250), true, instances);
        return new RedisStore(() -> client, settings, time.clock, time, MemoryBudget.ofKeys(100_000));
    }

    CompletableFuture<Admission> call(String user, long cost, String tier) {
        Attempt attempt = pipeline.begin(site.guard(), new Call(new Object[] {user, cost, tier}, Caller.NOBODY), false);
        return attempt.decision().handle((done, failure) -> attempt.conclude());
    }

    Limiter limiter(String name) {
        return new PlannedLimiter(planner.forCode(name), admitter, null);
    }

    void refresh(Map<String, String> properties) {
        planner.replaceSettings(settings(properties));
    }

    void readOrders() {
        obedience.catchUp(Duration.ofSeconds(10));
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
    public List<Scope.Variable> parameters() {
        return List.of(
                new Scope.Variable("user", String.class),
                new Scope.Variable("cost", Long.class),
                new Scope.Variable("tier", String.class));
    }

    @Override
    public String checkFallback(String fallback, Causes causes) {
        return fallback;
    }
}
