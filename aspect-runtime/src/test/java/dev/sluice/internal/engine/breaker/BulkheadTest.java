package dev.sluice.internal.engine.breaker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.CapacityExceededException;
import dev.sluice.SluiceListener;
import dev.sluice.internal.engine.Outcome;
import dev.sluice.internal.engine.pipeline.Admission;
import dev.sluice.internal.engine.pipeline.Guard;
import dev.sluice.internal.engine.pipeline.Permit;
import dev.sluice.internal.engine.pipeline.Pipeline;
import dev.sluice.internal.engine.pipeline.Refusal;
import dev.sluice.internal.engine.waiting.WaitingCapacity;
import dev.sluice.internal.store.Scheduler;
import dev.sluice.internal.store.memory.MemoryBudget;
import dev.sluice.internal.store.memory.MemoryStore;
import io.github.resilience4j.circuitbreaker.CircuitBreakerRegistry;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BulkheadTest {

    private static final long MILLI = 1_000_000;
    private static final long SERVICE = 50 * MILLI;

    private final CircuitBreakerRegistry registry = CircuitBreakerRegistry.ofDefaults();
    private long now;

    private record Running(Permit permit, long arrived, long ends) {}

    @Test
    void theExcessIsRefusedAndIsNoFailure() {
        Supplier<Admission> calls = callsUnder(new BreakerSettings.Concurrency(2, false));
        List<Admission> entries = Stream.generate(calls).limit(50).toList();
        assertThat(entries.subList(2, 50))
                .allMatch(entry -> ((Refusal) entry).exception() instanceof CapacityExceededException);
        ((Permit) entries.get(0)).cancel();
        assertThat(List.of(calls.get(), calls.get())).hasExactlyElementsOfTypes(Permit.class, Refusal.class);
    }

    @Test
    void aSlotIsFreeBeforeTheBreakerRecordsItsCall() {
        Supplier<Admission> calls = callsUnder(new BreakerSettings.Concurrency(1, false));
        List<Admission> meanwhile = new ArrayList<>();
        registry.circuitBreaker("b").getEventPublisher().onSuccess(event -> meanwhile.add(calls.get()));
        ((Permit) calls.get()).settle(new Outcome(null, null, 200, false));
        assertThat(meanwhile).hasExactlyElementsOfTypes(Permit.class);
    }

    /** In simulated time: a queueing backend, offered five times what 20 workers can serve, then left with 10. */
    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void anAdaptiveCapKeepsAnOverloadedBackendBusyAndQuick(long seed) {
        Supplier<Admission> calls = callsUnder(new BreakerSettings.Concurrency(1000, true));
        Random random = new Random(seed);
        Queue<Running> running = new PriorityQueue<>(Comparator.comparingLong(Running::ends));
        Queue<Long> freeAt = new PriorityQueue<>(Collections.nCopies(20, 0L));
        for (int workers : new int[] {20, 10}) {
            while (freeAt.size() > workers) {
                freeAt.remove();
            }
            List<Long> latencies = new ArrayList<>();
            long length = 30_000 * MILLI;
            for (long end = now + length, arrival = now;
                    arrival < end;
                    arrival += (long) (random.nextExponential() * SERVICE / 100)) {
                while (!running.isEmpty() && running.element().ends <= arrival) {
                    Running done = running.remove();
                    now = done.ends;
                    done.permit.settle(new Outcome(null, null, 200, false));
                    latencies.add(now - done.arrived);
                }
                now = arrival;
                if (calls.get() instanceof Permit permit) {
                    long ends = Math.max(now, freeAt.remove()) + (long) (SERVICE * random.nextDouble(0.8, 1.2));
                    freeAt.add(ends);
                    running.add(new Running(permit, now, ends));
                }
            }
            Collections.sort(latencies);
            assertThat(latencies.size() / ((double) workers * length / SERVICE))
                    .as("good answers from %d", workers)
                    .isGreaterThan(0.9);
            assertThat(latencies.get(latencies.size() * 99 / 100) / (double) SERVICE)
                    .as("p99 with %d", workers)
                    .isLessThan(3);
        }
    }

    @Test
    void aBackendThatIsSlowerButNotOverloadedLosesFewCalls() {
        Supplier<Admission> calls = callsUnder(new BreakerSettings.Concurrency(1000, true));
        Queue<Running> running = new ArrayDeque<>();
        int refused = 0;
        for (int call = 0; call < 12_000; call++, now += 5 * MILLI) {
            while (!running.isEmpty() && running.element().ends <= now) {
                running.remove().permit.settle(new Outcome(null, null, 200, false));
            }
            if (calls.get() instanceof Permit permit) {
                running.add(new Running(permit, now, now + (call < 2000 ? 20 : 50) * MILLI));
            } else {
                refused++;
            }
        }
        assertThat(refused).isLessThan(120);
    }

    private Supplier<Admission> callsUnder(BreakerSettings.Concurrency concurrency) {
        var settings = new BreakerSettings(
                50,
                new BreakerSettings.Window(10, false),
                10,
                Duration.ofSeconds(10),
                5,
                BreakerSettings.NEVER_SLOW,
                50,
                concurrency,
                0,
                Set.of());
        Breaker breaker = new BreakerRegistry(registry, name -> List.of(), () -> now, new SluiceListener() {})
                .get("b", settings, BaseBreakerConfig.Properties.NONE);
        FailureClassifier failures = new FailureClassifier(new BitSet(), null, null, null);
        Guard<String> guard = new Guard<>(
                List.of(), new CircuitProtection(breaker, failures, null, null, type -> false), Guard.Needs.NOTHING);
        Pipeline pipeline = new Pipeline(
                new MemoryStore(Clock.systemUTC(), MemoryBudget.ofKeys(0)),
                Scheduler.SYSTEM,
                new WaitingCapacity(0),
                new WaitingCapacity(0),
                new SluiceListener() {},
                Runnable::run);
        return () -> pipeline.begin(guard, "", true).conclude();
    }
}
