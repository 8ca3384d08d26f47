package dev.sluice.internal.redis.simulation;

import static dev.sluice.internal.store.Micros.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.internal.engine.Outcome;
import dev.sluice.internal.engine.pipeline.Admission;
import dev.sluice.internal.engine.pipeline.PendingAdmission;
import dev.sluice.internal.engine.pipeline.Permit;
import dev.sluice.internal.redis.CappedMethod;
import dev.sluice.internal.redis.RedisSettings;
import dev.sluice.internal.redis.RedisStore;
import dev.sluice.internal.store.Scheduler;
import dev.sluice.internal.store.TestScheduler;
import dev.sluice.internal.store.memory.MemoryBudget;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.redisson.api.RedissonClient;

/** Three instances on the test's time, each with a network of its own to one Redis. */
final class SlotFleet implements AutoCloseable {

    /** Time for a call's round trips, on a sharded Redis too. */
    static final long MOMENT = 10_000;

    final TestScheduler time = new TestScheduler();
    final List<Network> networks = new ArrayList<>();
    final List<CappedMethod> instances = new ArrayList<>();
    private final Set<Object> longTimers = ConcurrentHashMap.newKeySet();

    SlotFleet(Servers servers, boolean sharded, String... properties) {
        RedisSettings settings = new RedisSettings(UUID.randomUUID().toString(), Duration.ofMillis(250), true, 3);
        for (int i = 0; i < 3; i++) {
            Network network = servers.network(time, sharded);
            RedissonClient client = network.client();
            networks.add(network);
            network.instantly(() -> instances.add(new CappedMethod(
                    new RedisStore(() -> client, settings, time.clock, new Watched(), MemoryBudget.ofKeys(100_000)),
                    time,
                    properties)));
        }
        time.advance(2 * SECOND);
    }

    Admission call(int instance, String user) {
        PendingAdmission pending = instances.get(instance).begin(user);
        await(pending.decision());
        return pending.conclude();
    }

    /** Begins the calls together, and returns the permits of those that are admitted. */
    List<Permit> admit(int instance, String user, int calls) {
        List<PendingAdmission> pending = Stream.generate(
                        () -> instances.get(instance).begin(user))
                .limit(calls)
                .toList();
        pending.forEach(call -> await(call.decision()));
        return pending.stream()
                .map(PendingAdmission::conclude)
                .filter(Permit.class::isInstance)
                .map(Permit.class::cast)
                .toList();
    }

    void end(List<Permit> permits) {
        permits.forEach(permit -> permit.settle(new Outcome(null, null, 200, false)));
        time.advance(MOMENT);
    }

    long slots(int instance, String limit, String key) {
        return await(instances.get(instance).slots(limit, key));
    }

    /** No slot is left in Redis, in an instance's own count, or as a timer for its renewal. */
    void assertNoneHeld(String limit, List<String> keys) {
        assertThat(instances).allMatch(CappedMethod::reachesRedis);
        List<CompletableFuture<Long>> slots = instances.stream()
                .flatMap(instance -> keys.stream().map(key -> instance.slots(limit, key)))
                .toList();
        assertThat(slots.stream().map(this::await)).as("slots of " + limit).containsOnly(0L);
        assertThat(renewalTimers()).as("timers").isZero();
    }

    int renewalTimers() {
        return longTimers.size();
    }

    void set(Network.Fault fault) {
        networks.forEach(network -> network.set(fault));
    }

    <T> T await(CompletableFuture<T> answer) {
        for (int millis = 0; !answer.isDone(); millis++) {
            assertThat(millis).as("ms without an answer").isLessThan(5000);
            time.advance(1000);
        }
        return answer.exceptionally(failure -> null).join();
    }

    @Override
    public void close() {
        instances.forEach(CappedMethod::close);
    }

    /** Notes a store's timers of over a second, which only renewals are. */
    private final class Watched implements Scheduler {

        @Override
        public long now() {
            return time.now();
        }

        @Override
        public Task after(long delay, Runnable task) {
            Object timer = new Object();
            if (delay > SECOND) {
                longTimers.add(timer);
            }
            Task set = time.after(delay, () -> {
                longTimers.remove(timer);
                task.run();
            });
            return () -> {
                longTimers.remove(timer);
                set.cancel();
            };
        }
    }
}
