package dev.sluice.redis;

import dev.sluice.CapacityExceededException;
import dev.sluice.memory.MemoryBudget;
import dev.sluice.settings.MisconfigurationException;
import dev.sluice.store.Board;
import dev.sluice.store.Micros;
import dev.sluice.store.Request;
import dev.sluice.store.Scheduler;
import dev.sluice.store.SharedStore;
import dev.sluice.store.Verdict;
import java.time.Clock;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/** Keeps usage in Redis. While Redis is away, each limit's {@code on-store-failure} decides. */
public final class RedisStore implements SharedStore, AutoCloseable {

    private static final Duration START_UP_WAIT = Duration.ofSeconds(5);
    private static final CompletableFuture<Void> DONE = CompletableFuture.completedFuture(null);

    private static final long RESETS_INTERVAL = Micros.SECOND / 5;

    private final RedisSettings settings;
    private final Clock clock;
    private final RedisSource source;
    private final Fleet fleet;
    private final Ownership ownership;
    private final ServerEvictions evictions;
    private final RedisBoard board;
    private final Standby standby;
    private final RefusalMemory memory;
    private final RedisStatus status = new RedisStatus();
    private final LastKnown known;
    private final SteadyClock steadyClock;
    private final Scheduler scheduler;
    private final Thread connector = new Thread(this::connect, "sluice-redis-connect");
    private volatile boolean closed;

    private final Lanes lanes;

    /** Waits a few seconds for Redis, then goes on without it and keeps trying. */
    public RedisStore(
            RedisSource source, RedisSettings settings, Clock clock, Scheduler scheduler, MemoryBudget budget) {
        this.settings = settings;
        this.clock = clock;
        this.source = source;
        this.fleet = new Fleet(settings.instances());
        this.ownership = new Ownership(settings.owner());
        this.evictions = new ServerEvictions(clock);
        this.board = new RedisBoard(clock, status);
        this.scheduler = scheduler;
        this.steadyClock = new SteadyClock(clock);
        this.memory = new RefusalMemory(steadyClock, budget.tenths(1));
        this.known = new LastKnown(new Keys(settings.namespace()), budget.tenths(3), Micros.now(clock));
        this.standby = new Standby(steadyClock, known, fleet::size, budget.tenths(6));
        this.lanes = new Lanes(new Lane.Parts(standby, memory, known, steadyClock, scheduler, status, fleet::size));
        connector.setDaemon(true);
        connector.start();

        try {
            status.awaitFirstContact(START_UP_WAIT);
            ownership.verify();
        } catch (MisconfigurationException e) {
            close();
            throw e;
        }
    }

    @Override
    public CompletableFuture<Verdict> submit(Request request) {
        if (request.kind() == Request.Kind.ACQUIRE) {
            CompletableFuture<Verdict> refusal = memory.recall(request);
            return refusal != null ? refusal : lanes.submit(request);
        }

        return request.kind() == Request.Kind.PEEK
                ? lanes.submit(request)
                : memory.during(request.claims().get(0).account(), () -> lanes.submit(standby.translate(request)));
    }

    @Override
    public void clear() {
        // Refunds and strikes are sent without waiting, and must not land afterwards.
        lanes.forEach(Lane::awaitEarlier);
        if (!lanes.areAllUp()) {
            throw new CapacityExceededException(
                    "resetAll", "The rate limits cannot be reset while Redis is unavailable.");
        }
        standby.clear();
        memory.clear();
        known.clear();
        steadyClock.reset();
        lanes.deleteAll();
    }

    @Override
    public boolean isAvailable() {
        return lanes.areAllUp() && standby.isEmpty();
    }

    boolean hasConnected() {
        return lanes.areOpen();
    }

    @Override
    public long evictions() {
        return standby.evictions.count();
    }

    @Override
    public int instances() {
        return fleet.size();
    }

    @Override
    public long corruptValues() {
        return status.corruptValues();
    }

    @Override
    public Map<String, Object> details() {
        Map<String, Object> details = new LinkedHashMap<>();
        details.put("store", "redis");
        details.put("available", isAvailable());
        details.put("instances", instances());
        details.put("corruptValues", corruptValues());
        details.putAll(evictions.details());
        return details;
    }

    @Override
    public Board board() {
        return board;
    }

    @Override
    public void watch(Watcher watcher) {
        status.watcher = watcher;
    }

    /** On a thread of its own, since connecting blocks. */
    private void connect() {
        try {
            while (!closed && !tryToConnect()) {
                Thread.sleep(500);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** False if it is worth another try. */
    private boolean tryToConnect() {
        try {
            start(new Script(source, settings));
        } catch (LinkageError e) {
            status.misconfigured(
                    "it needs Redisson 3.49 or later, and the one on the class path lacks " + e.getMessage());
        } catch (RuntimeException e) {
            status.lost(status, e);
            return false;
        }
        return true;
    }

    private void start(Script script) {

        Chores chores = new Chores(script, settings, clock);
        Supplier<CompletableFuture<Void>> news =
                () -> known.news.exchange(chores, (name, time) -> known.wasReset(name, time, !standby.isEmpty()));
        WriteBack writeBack = new WriteBack(standby, lanes, news);
        board.connect(chores);
        lanes.open(script);
        long tick = Micros.of(settings.timeout()) / Lane.TICKS_PER_TIMEOUT;
        repeat(() -> Micros.SECOND, () -> beat(chores));
        repeat(
                () -> RESETS_INTERVAL,
                () -> news.get().whenComplete((done, failure) -> status.chore("news of resets", failure)));
        repeat(writeBack::pause, writeBack::step);
        repeat(() -> tick, () -> {
            lanes.forEach(Lane::tick);
            return DONE;
        });
    }

    /** Runs a task now, and again a pause after each time that it has ended, well or not, until the store is closed. */
    private void repeat(LongSupplier pause, Supplier<CompletableFuture<Void>> task) {
        if (!closed) {
            var unused = DONE.thenCompose(start -> task.get())
                    .whenComplete((done, failure) -> scheduler.after(pause.getAsLong(), () -> repeat(pause, task)));
        }
    }

    /** An instance without traffic has only its heartbeat to tell it that Redis may be gone, or its clock set back. */
    private CompletableFuture<Void> beat(Chores chores) {
        steadyClock.nowInBackground();
        ownership.claim(chores);
        evictions.check(chores);
        return fleet.beat(chores).whenComplete((heard, failure) -> {
            status.chore("heartbeats, by which instances count each other", failure);
            if (failure != null) {
                lanes.forEach(Lane::check);
            }
        });
    }

    @Override
    public void close() {
        status.shutDown();
        closed = true;
        connector.interrupt();
        lanes.forEach(Lane::shutDown);
        source.close();
    }
}
