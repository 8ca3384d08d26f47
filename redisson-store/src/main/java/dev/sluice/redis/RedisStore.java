package dev.sluice.redis;

import dev.sluice.CapacityExceededException;
import dev.sluice.annotation.Algorithm;
import dev.sluice.settings.MisconfigurationException;
import dev.sluice.store.Board;
import dev.sluice.store.Claim;
import dev.sluice.store.Micros;
import dev.sluice.store.Quota;
import dev.sluice.store.Rate;
import dev.sluice.store.Request;
import dev.sluice.store.SharedStore;
import dev.sluice.store.Store;
import dev.sluice.store.Verdict;
import java.time.Clock;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Keeps usage in Redis. While Redis is away, each limit's {@code on-store-failure} decides. */
public final class RedisStore implements SharedStore, AutoCloseable {

    private static final Duration START_UP_WAIT = Duration.ofSeconds(5);
    private static final Quota PROBE =
            new Quota("_probe", Algorithm.FIXED_WINDOW, new Rate(Rate.MAX_COUNT, Micros.SECOND));

    private final RedisSettings settings;
    private final Clock clock;
    private final RedisSource source;
    private final Fleet fleet;
    private final Ownership ownership;
    private final Evictions evictions;
    private final RedisBoard board;
    private final Standby standby;
    private final RefusalMemory memory;
    private final RedisStatus status = new RedisStatus();
    private final ScheduledExecutorService timer = new ScheduledThreadPoolExecutor(1, task -> {
        Thread thread = new Thread(task, "sluice-redis");
        thread.setDaemon(true);
        return thread;
    });

    /** None until it is connected; then one, or on a cluster one for each hash tag. */
    private volatile List<Lane> lanes = List.of();

    /** Waits a few seconds for Redis, then goes on without it and keeps trying. */
    public RedisStore(RedisSource source, RedisSettings settings, Clock clock, Store local) {
        this.settings = settings;
        this.clock = clock;
        this.source = source;
        this.fleet = new Fleet(settings.instances());
        this.ownership = new Ownership(settings.owner());
        this.evictions = new Evictions(clock);
        this.board = new RedisBoard(clock, status);
        this.memory = new RefusalMemory(clock);
        this.standby = new Standby(local, memory, fleet::size);
        timer.execute(this::connect);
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
        // Refunds and strikes are sent without waiting, and must not land afterwards.
        lanes.forEach(Lane::awaitEarlier);
        standby.clear();
        if (!isAvailable()) {
            throw new CapacityExceededException(
                    "resetAll", "The rate limits cannot be reset while Redis is unavailable.");
        }
        lanes.get(0).clear();
    }

    @Override
    public boolean isAvailable() {
        return !lanes.isEmpty() && lanes.stream().allMatch(Lane::isOpen);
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

    private CompletableFuture<Verdict> ask(Request request) {
        List<Lane> current = lanes;
        if (current.size() <= 1) {
            return current.isEmpty() ? standby.submit(request) : current.get(0).submit(request);
        }
        if (request.claims().size() == 1) {
            return current.get(Keys.tag(request.claims().get(0).account())).submit(request);
        }
        Map<Integer, List<Claim>> bySlot = request.claims().stream()
                .collect(Collectors.groupingBy(
                        claim -> Keys.tag(claim.account()), LinkedHashMap::new, Collectors.toList()));
        return bySlot.size() == 1
                ? current.get(bySlot.keySet().iterator().next()).submit(request)
                : new AcrossSlots(this, standby, request).submit(bySlot.values());
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The tasks handle their own failures, and end with the timer.
    private void connect() {
        try {
            Script script = new Script(source, settings);
            List<Lane> opened = IntStream.range(0, script.isClustered() ? Keys.TAG_COUNT : 1)
                    .mapToObj(tag -> new Lane(script, standby, memory, clock, status, probe(tag)))
                    .toList();
            Chores chores = new Chores(script, settings, clock);
            ownership.claim(chores);
            board.connect(chores);
            status.expect(opened);
            lanes = opened;
            long tick = settings.timeout().toNanos() / Lane.TICKS_PER_TIMEOUT;
            timer.scheduleWithFixedDelay(() -> opened.forEach(Lane::tick), 0, tick, TimeUnit.NANOSECONDS);
            timer.scheduleWithFixedDelay(() -> beat(chores), 0, 1, TimeUnit.SECONDS);
        } catch (LinkageError e) {
            status.misconfigured(
                    "it needs Redisson 3.49 or later, and the one on the class path lacks " + e.getMessage());
        } catch (RuntimeException e) {
            status.lost(status, e);
            timer.schedule(this::connect, 500, TimeUnit.MILLISECONDS);
        }
    }

    /** An instance without traffic has only its heartbeat to tell it that Redis may be gone. */
    private void beat(Chores chores) {
        ownership.claim(chores);
        evictions.check(chores);
        var unused = fleet.beat(chores).whenComplete((heard, failure) -> {
            status.chore("heartbeats, by which instances count each other", failure);
            if (failure != null) {
                lanes.forEach(Lane::check);
            }
        });
        standby.repay(
                this,
                account -> lanes.get(lanes.size() == 1 ? 0 : Keys.tag(account)).isOpen());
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
        timer.shutdownNow();
        lanes.forEach(Lane::shutDown);
        source.close();
    }
}
