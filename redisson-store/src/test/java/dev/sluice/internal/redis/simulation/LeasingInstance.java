package dev.sluice.internal.redis.simulation;

import dev.sluice.internal.redis.RedisSettings;
import dev.sluice.internal.redis.RedisStore;
import dev.sluice.internal.store.Scheduler;
import dev.sluice.internal.store.SharedStore;
import dev.sluice.internal.store.TestScheduler;
import dev.sluice.internal.store.memory.MemoryBudget;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.redisson.api.RedissonClient;

/** An instance with a network of its own. While it is paused, its timers and Redis's replies wait. */
final class LeasingInstance implements Scheduler {

    final Network network;
    Instance app;

    /** The requests that Redis has answered. */
    long requests;

    private final TestScheduler time;
    private final List<Runnable> held = new ArrayList<>();
    private boolean paused;

    LeasingInstance(
            Network network,
            TestScheduler time,
            String namespace,
            List<String> limits,
            Map<String, String> properties) {
        this.network = network;
        this.time = time;
        network.receiver = this::run;
        RedissonClient client = network.client();
        RedisSettings settings = new RedisSettings(namespace, Duration.ofMillis(250), true, 1);
        network.instantly(() -> {
            RedisStore store = new RedisStore(() -> client, settings, time.clock, this, MemoryBudget.ofKeys(100_000));
            store.watch(new SharedStore.Watcher() {
                @Override
                public void answered(int calls, long nanos) {
                    requests += calls;
                }
            });
            app = new Instance(store, time, limits, false, properties);
        });
    }

    boolean isPaused() {
        return paused;
    }

    /** An instance that never resumes is as good as killed. */
    void pause() {
        paused = true;
    }

    /** Calls may come first, as they can when a JVM's threads wake: its timers run a moment later. */
    void resume() {
        paused = false;
        held.forEach(task -> time.after(500, () -> run(task)));
        held.clear();
    }

    private void run(Runnable task) {
        if (paused) {
            held.add(task);
        } else {
            task.run();
        }
    }

    @Override
    public long now() {
        return time.now();
    }

    @Override
    public Task after(long delay, Runnable task) {
        return time.after(delay, () -> run(task));
    }
}
