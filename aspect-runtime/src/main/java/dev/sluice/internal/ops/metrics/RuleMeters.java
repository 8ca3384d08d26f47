package dev.sluice.internal.ops.metrics;

import static java.util.Objects.requireNonNull;

import dev.sluice.internal.config.plan.PlannedLimit;
import dev.sluice.internal.config.plan.Planner;
import dev.sluice.internal.config.settings.TextParser;
import dev.sluice.internal.engine.breaker.Breaker;
import dev.sluice.internal.engine.breaker.BreakerRegistry;
import dev.sluice.internal.engine.pipeline.LimitCounters;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.FunctionTimer;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;
import org.springframework.util.function.SingletonSupplier;

/**
 * Adds and removes the meters of limits and breakers as the plan changes; {@link #update} runs under the planner's
 * lock. The meters read existing counters, so they add no cost to a call.
 */
public final class RuleMeters {

    private static final String PUBLISHER =
            "io.github.resilience4j.micrometer.tagged.TaggedCircuitBreakerMetricsPublisher";

    private final MeterRegistry registry;
    private final Planner planner;
    private final BreakerRegistry breakers;
    private final @Nullable Resilience4jMeters resilience4j;

    /** The action that removes the meters, for each LimitCounters, Breaker and circuit that has some. */
    private final Map<Object, Runnable> metered = new HashMap<>();

    public RuleMeters(MeterRegistry registry, Planner planner, BreakerRegistry breakers) {
        this.registry = registry;
        this.planner = planner;
        this.breakers = breakers;
        this.resilience4j =
                ClassUtils.isPresent(PUBLISHER, getClass().getClassLoader()) ? new Resilience4jMeters(registry) : null;
    }

    public void update() {
        Supplier<Set<String>> published =
                SingletonSupplier.of(() -> registry.find(BreakerStateMeters.STATE).gauges().stream()
                        .map(gauge -> gauge.getId().getTag("name"))
                        .collect(Collectors.toSet()));
        Map<Object, Supplier<Runnable>> wanted = new HashMap<>();
        planner.plan().limits().values().forEach(limit -> wanted.put(limit.counters(), () -> meter(limit)));
        for (Breaker breaker : breakers.all()) {
            wanted.put(breaker, () -> meter(breaker));
            wanted.put(breaker.circuit(), () -> meterCircuit(breaker, published.get()));
        }
        for (Object gone : List.copyOf(metered.keySet())) {
            if (!wanted.containsKey(gone)) {
                requireNonNull(metered.remove(gone)).run();
            }
        }
        wanted.forEach((source, meter) -> metered.computeIfAbsent(source, key -> meter.get()));
    }

    private Runnable meter(PlannedLimit limit) {
        String name = limit.rule().name();
        List<Meter> meters = new ArrayList<>();
        for (LimitCounters.Result result : LimitCounters.Result.values()) {
            meters.add(FunctionCounter.builder(
                            "sluice.limit.calls", limit.counters(), counters -> (double) counters.calls(result))
                    .description("Calls by what a limit decided")
                    .tags("name", name, "outcome", TextParser.dashed(result))
                    .register(registry));
        }
        meters.add(FunctionCounter.builder(
                        "sluice.limit.tier.timeouts", limit.counters(), counters -> (double) counters.lateTiers())
                .description("Calls that got the plain rate because their tier came too late")
                .tag("name", name)
                .register(registry));
        meters.add(FunctionTimer.builder(
                        "sluice.limit.wait",
                        limit.counters(),
                        LimitCounters::waits,
                        counters -> (double) counters.waitedMicros(),
                        TimeUnit.MICROSECONDS)
                .description("Waits for a permit or a turn")
                .tag("name", name)
                .register(registry));
        return () -> meters.forEach(registry::remove);
    }

    private Runnable meter(Breaker breaker) {
        List<Meter> meters = List.of(
                refusals(breaker, "open", Breaker::refusedOpen), refusals(breaker, "full", Breaker::refusedFull));
        return () -> meters.forEach(registry::remove);
    }

    /** Skips a breaker whose meters Resilience4j or the application already publishes, or calls would count twice. */
    private Runnable meterCircuit(Breaker breaker, Set<String> published) {
        if (published.contains(breaker.name())) {
            return () -> {};
        }
        return resilience4j == null
                ? BreakerStateMeters.publish(breaker, registry)
                : resilience4j.publish(breaker.circuit());
    }

    private Meter refusals(Breaker breaker, String reason, ToDoubleFunction<Breaker> count) {
        return FunctionCounter.builder("sluice.breaker.refusals", breaker, count)
                .description("Calls that a breaker refused")
                .tags("name", breaker.name(), "reason", reason)
                .register(registry);
    }
}
