package dev.sluice.redis;

import dev.sluice.annotation.Algorithm;
import dev.sluice.settings.MisconfigurationException;
import dev.sluice.store.Claim;
import dev.sluice.store.Micros;
import dev.sluice.store.Quota;
import dev.sluice.store.Rate;
import dev.sluice.store.Request;
import dev.sluice.store.Store;
import dev.sluice.store.Verdict;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;

/** Keeps usage in Redis. While Redis is away, this instance limits by itself. */
public final class RedisStore implements Store, AutoCloseable {

    private static final Duration START_UP_WAIT = Duration.ofSeconds(5);
    private static final Quota PROBE =
            new Quota("_probe", Algorithm.FIXED_WINDOW, new Rate(Rate.MAX_COUNT, Micros.SECOND));

    private final RedisSettings settings;
    private final Clock clock;
    private final RedisSource source;
    private final Standby standby;
    private final RefusalMemory memory;
    private final RedisStatus status = new RedisStatus();
    private final ScheduledExecutorService timer = new ScheduledThreadPoolExecutor(1, task -> {
        Thread thread = new Thread(task, "sluice-redis");
        thread.setDaemon(true);
        return thread;
    });

    private volatile @Nullable Lane lane;

    /** Waits a few seconds for Redis, then goes on without it and keeps trying. */
    public RedisStore(RedisSource source, RedisSettings settings, Clock clock, Store local) {
        this.settings = settings;
        this.clock = clock;
        this.source = source;
        this.memory = new RefusalMemory(clock);
        this.standby = new Standby(local, memory);
        timer.execute(this::connect);
        try {
            status.awaitFirstContact(START_UP_WAIT);
        } catch (MisconfigurationException e) {
            close();
            throw e;
        }
    }

    @Override
    public CompletableFuture<Verdict> submit(Request request) {
        if (request.kind() == Request.Kind.ACQUIRE) {
            CompletableFuture<Verdict> refusal = memory.recall(request);
            return refusal != null ? refusal : ask(request);
        }
        if (request.receipt().local()) {
            return standby.submit(request);
        }
        return request.kind() == Request.Kind.PEEK
                ? ask(request)
                : memory.during(request.claims().get(0).account(), () -> ask(request));
    }

    @Override
    public void clear() {
        Lane current = lane;
        if (current != null) {
            // Refunds and strikes are sent without waiting, and must not land afterwards.
            current.submit(Request.peek(List.of(new Claim(PROBE, "", 1)))).join();
            current.clear();
        }
        standby.clear();
    }

    /** Whether Redis is deciding. */
    public boolean isAvailable() {
        Lane current = lane;
        return current != null && current.isOpen();
    }

    private CompletableFuture<Verdict> ask(Request request) {
        Lane current = lane;
        return current == null ? standby.submit(request) : current.submit(request);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The tasks handle their own failures, and end with the timer.
    private void connect() {
        try {
            Script script = new Script(source.connect(), settings);
            Lane opened =
                    new Lane(script, standby, memory, clock, status, Request.acquire(List.of(new Claim(PROBE, "", 1))));
            long tick = settings.timeout().toNanos() / Lane.TICKS_PER_TIMEOUT;
            timer.scheduleWithFixedDelay(opened::tick, 0, tick, TimeUnit.NANOSECONDS);
            lane = opened;
        } catch (LinkageError e) {
            status.misconfigured("it needs Redisson 4, and the one on the class path lacks " + e.getMessage());
        } catch (RuntimeException e) {
            status.lost(status, NestedExceptionUtils.getMostSpecificCause(e));
            timer.schedule(this::connect, 500, TimeUnit.MILLISECONDS);
        }
    }

    @Override
    public void close() {
        status.shutDown();
        timer.shutdownNow();
        Lane current = lane;
        if (current != null) {
            current.shutDown();
        }
        source.close();
    }
}
