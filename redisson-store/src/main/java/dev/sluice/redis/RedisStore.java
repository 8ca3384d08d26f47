package dev.sluice.redis;

import dev.sluice.CapacityExceededException;
import dev.sluice.annotation.Algorithm;
import dev.sluice.memory.MemoryBudget;
import dev.sluice.settings.MisconfigurationException;
import dev.sluice.store.Account;
import dev.sluice.store.Board;
import dev.sluice.store.Claim;
import dev.sluice.store.Micros;
import dev.sluice.store.Quota;
import dev.sluice.store.Rate;
import dev.sluice.store.Request;
import dev.sluice.store.Scheduler;
import dev.sluice.store.SharedStore;
import dev.sluice.store.Verdict;
import java.time.Clock;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Keeps usage in Redis. While Redis is away, each limit's {@code on-store-failure} decides. */
public final class RedisStore implements SharedStore, AutoCloseable {

    private static final Duration START_UP_WAIT = Duration.ofSeconds(5);
    private static final CompletableFuture<Void> DONE = CompletableFuture.completedFuture(null);
    private static final long WRITE_BACK_INTERVAL = Micros.SECOND / 10;
    private static final long RESETS_INTERVAL = Micros.SECOND / 5;

    /** The standby denies it, and so does not count it. */
    private static final Quota PROBE = new Quota(
                    "_probe", Algorithm.FIXED_WINDOW, new Rate(Rate.MAX_COUNT, Micros.SECOND))
            .with(new Quota.Extras(ZoneOffset.UTC, 0, 0, Quota.OnStoreFailure.DENY));

    private final RedisSettings settings;
    private final Clock clock;
    private final RedisSource source;
    private final Fleet fleet;
    private final RedisBoard board;
    private final Standby standby;
    private final RefusalMemory memory;
    private final RedisStatus status = new RedisStatus();
    private final LastKnown known;
    private final SteadyClock steadyClock;
    private final Scheduler scheduler;
    private final Thread connector = new Thread(this::connect, "sluice-redis-connect");
    private volatile boolean closed;

    /** None until it is connected; then one, or on a cluster one for each hash tag. */
    private volatile List<Lane> lanes = List.of();

    /** Waits a few seconds for Redis, then goes on without it and keeps trying. */
    public RedisStore(
            RedisSource source, RedisSettings settings, Clock clock, Scheduler scheduler, MemoryBudget budget) {
        this.settings = settings;
        this.clock = clock;
        this.source = source;
        this.fleet = new Fleet(settings.instances());
        this.board = new RedisBoard(clock, status);
        this.scheduler = scheduler;
        this.steadyClock = new SteadyClock(clock);
        this.memory = new RefusalMemory(steadyClock, budget.tenths(1));
        this.known = new LastKnown(new Keys(settings.namespace()), budget.tenths(3), Micros.now(clock));
        this.standby = new Standby(steadyClock, known, fleet::size, budget.tenths(6));
        connector.setDaemon(true);
        connector.start();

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

        return request.kind() == Request.Kind.PEEK
                ? ask(request)
                : memory.during(request.claims().get(0).account(), () -> ask(standby.translate(request)));
    }

    @Override
    public void clear() {
        // Refunds and strikes are sent without waiting, and must not land afterwards.
        lanes.forEach(Lane::awaitEarlier);
        standby.clear();
        memory.clear();
        known.clear();
        steadyClock.reset();
        if (!isAvailable()) {
            throw new CapacityExceededException(
                    "resetAll", "The rate limits cannot be reset while Redis is unavailable.");
        }
        lanes.get(0).clear();
    }

    @Override
    public boolean isAvailable() {
        return !lanes.isEmpty() && lanes.stream().allMatch(Lane::isUp) && standby.isEmpty();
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
        return Map.of(
                "store",
                "redis",
                "available",
                isAvailable(),
                "instances",
                instances(),
                "corruptValues",
                corruptValues());
    }

    @Override
    public Board board() {
        return board;
    }

    @Override
    public void watch(Watcher watcher) {
        status.watcher = watcher;
    }

    private CompletableFuture<Verdict> ask(Request request) {
        if (lanes.isEmpty()) {
            return standby.submit(request, true);
        }
        if (lanes.size() > 1 && request.claims().size() > 1) {
            Map<Lane, List<Claim>> bySlot = request.claims().stream()
                    .collect(Collectors.groupingBy(
                            claim -> lane(claim.account()), LinkedHashMap::new, Collectors.toList()));
            if (bySlot.size() > 1) {
                return new AcrossSlots(this::lane, standby, memory, request).submit(bySlot.values());
            }
        }
        return lane(request.claims().get(0).account()).submit(request, 0);
    }

    private Lane lane(Account account) {
        List<Lane> current = lanes;
        return current.get(current.size() == 1 ? 0 : Keys.tag(account));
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
            status.misconfigured("it needs Redisson 4, and the one on the class path lacks " + e.getMessage());
        } catch (RuntimeException e) {
            status.lost(status, e);
            return false;
        }
        return true;
    }

    private void start(Script script) {
        Lane.Parts parts = new Lane.Parts(standby, memory, known, steadyClock, scheduler, status, fleet::size);
        List<Lane> opened = IntStream.range(0, script.isClustered() ? Keys.TAG_COUNT : 1)
                .mapToObj(tag -> new Lane(script, parts, probe(tag)))
                .toList();
        Chores chores = new Chores(script.client, script.keys, settings, clock);
        Supplier<CompletableFuture<Void>> news =
                () -> known.news.exchange(chores, (name, time) -> known.wasReset(name, time, !standby.isEmpty()));
        WriteBack writeBack = new WriteBack(standby, this::lane, news);
        board.connect(chores);
        status.expect(opened);
        lanes = opened;
        long tick = Micros.of(settings.timeout()) / Lane.TICKS_PER_TIMEOUT;
        repeat(() -> Micros.SECOND, () -> beat(chores));
        repeat(
                () -> RESETS_INTERVAL,
                () -> news.get().whenComplete((done, failure) -> status.chore("news of resets", failure)));
        repeat(() -> writeBackPause(writeBack), () -> isAnyUp() ? writeBack.step() : DONE);
        repeat(() -> tick, () -> {
            opened.forEach(Lane::tick);
            return DONE;
        });
    }

    /** While part of a Cluster is down, each pass looks through all that part's shares in vain, so passes are rarer. */
    private long writeBackPause(WriteBack writeBack) {
        if (!isAnyUp()) {
            return WRITE_BACK_INTERVAL;
        }
        return writeBack.hasMore() ? 0 : WRITE_BACK_INTERVAL * (lanes.stream().allMatch(Lane::isUp) ? 1 : 5);
    }

    private boolean isAnyUp() {
        return lanes.stream().anyMatch(Lane::isUp);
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
        return fleet.beat(chores).whenComplete((heard, failure) -> {
            status.chore("heartbeats, by which instances count each other", failure);
            if (failure != null) {
                lanes.forEach(Lane::check);
            }
        });
    }

    private static Claim probe(int tag) {
        return Stream.iterate(0, i -> i + 1)
                .map(i -> new Claim(PROBE, String.valueOf(i), 1))
                .filter(claim -> Keys.tag(claim.account()) == tag)
                .findFirst()
                .orElseThrow();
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
