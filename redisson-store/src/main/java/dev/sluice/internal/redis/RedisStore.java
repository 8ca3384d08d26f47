package dev.sluice.internal.redis;

import dev.sluice.CapacityExceededException;
import dev.sluice.internal.config.settings.MisconfigurationException;
import dev.sluice.internal.redis.client.ClientProvider;
import dev.sluice.internal.redis.lease.LeasedLimits;
import dev.sluice.internal.redis.lease.PermitLeases;
import dev.sluice.internal.store.Balance;
import dev.sluice.internal.store.Charge;
import dev.sluice.internal.store.Micros;
import dev.sluice.internal.store.Quota;
import dev.sluice.internal.store.Scheduler;
import dev.sluice.internal.store.SharedMap;
import dev.sluice.internal.store.SharedStore;
import dev.sluice.internal.store.StoreRequest;
import dev.sluice.internal.store.UsageKey;
import dev.sluice.internal.store.Verdict;
import dev.sluice.internal.store.memory.MemoryBudget;
import java.time.Clock;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Keeps usage in Redis. While Redis is unavailable, each limit's {@code on-store-failure} decides. */
public final class RedisStore implements SharedStore, AutoCloseable {

    private static final Duration START_UP_WAIT = Duration.ofSeconds(5);
    private static final CompletableFuture<Void> DONE = CompletableFuture.completedFuture(null);

    private static final long RESETS_INTERVAL = Micros.SECOND / 5;

    private final RedisSettings settings;
    private final Clock clock;
    private final ClientProvider source;
    private final InstanceCounter instanceCounter;
    private final UnnamedApplicationCheck ownership;
    private final EvictionMonitor evictions;
    private final RedisSharedMap sharedMap;
    private final OutageStore outageStore;
    private final RefusalCache refusals;
    private final RedisStatus status = new RedisStatus();
    private final LastKnownUsage known;
    private final MonotonicClock monotonicClock;
    private final Scheduler scheduler;
    private final Thread connector = new Thread(this::connect, "sluice-redis-connect");
    private volatile boolean closed;

    private final BatchSenders senders;
    private final PermitLeases permitLeases;
    private final SlotRenewals slotRenewals;

    /** Waits a few seconds for Redis, then goes on without it and keeps trying. */
    public RedisStore(
            ClientProvider source, RedisSettings settings, Clock clock, Scheduler scheduler, MemoryBudget budget) {
        this.settings = settings;
        this.clock = clock;
        this.source = source;
        this.instanceCounter = new InstanceCounter(settings.instances());
        this.ownership = new UnnamedApplicationCheck(settings.owner());
        this.evictions = new EvictionMonitor(clock);
        this.sharedMap = new RedisSharedMap(clock, status);
        this.scheduler = scheduler;
        this.monotonicClock = new MonotonicClock(clock);
        LeasedLimits leased = new LeasedLimits(settings.leases());
        this.refusals = new RefusalCache(monotonicClock, budget.tenths(1), leased);
        this.known = new LastKnownUsage(new RedisKeys(settings.namespace()), budget.tenths(3), Micros.now(clock));
        this.outageStore = new OutageStore(monotonicClock, known, instanceCounter::size, budget.tenths(6));
        this.senders = new BatchSenders(new BatchSender.Parts(
                outageStore, refusals, known, monotonicClock, scheduler, status, instanceCounter::size));
        this.permitLeases = new PermitLeases(this::send, refusals, leased, clock, scheduler);
        this.slotRenewals = new SlotRenewals(permitLeases::submit, scheduler, instanceCounter::size);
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
    public CompletableFuture<Verdict> submit(StoreRequest request) {
        return SlotRenewals.areIn(request) ? slotRenewals.submit(request) : permitLeases.submit(request);
    }

    @Override
    public @Nullable Balance acquireAtOnce(Quota quota, UsageKey usageKey, long cost) {
        Balance paid = permitLeases.spend(quota, usageKey, cost);
        if (paid != null || !refusals.isNearLimit(usageKey)) {
            return paid;
        }
        CompletableFuture<Verdict> refusal =
                refusals.find(StoreRequest.acquire(List.of(new Charge(quota, usageKey, cost, 0))));
        return refusal == null ? null : refusal.join().first();
    }

    private CompletableFuture<Verdict> send(StoreRequest request) {
        return request.kind().decidesACall()
                ? senders.submit(request)
                : refusals.bypassDuring(
                        request.charges().get(0).usageKey(), () -> senders.submit(outageStore.translate(request)));
    }

    @Override
    public void clear() {
        permitLeases.clear();
        // Refunds and strikes are sent without waiting, and must not reach Redis after the deletion.
        senders.forEach(BatchSender::awaitEarlierRequests);
        if (!senders.areAllUp()) {
            throw new CapacityExceededException(
                    "resetAll", "The rate limits cannot be reset while Redis is unavailable.");
        }
        outageStore.clear();
        refusals.clear();
        known.clear();
        monotonicClock.reset();
        senders.deleteAll();
    }

    @Override
    public boolean isAvailable() {
        return senders.areAllUp() && outageStore.isEmpty();
    }

    public boolean hasConnected() {
        return senders.areOpen();
    }

    @Override
    public long evictions() {
        return outageStore.evictions.count();
    }

    @Override
    public int instances() {
        return instanceCounter.size();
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
    public SharedMap sharedMap() {
        return sharedMap;
    }

    @Override
    public void watch(Watcher watcher) {
        status.watcher = watcher;
    }

    /** Runs on a thread of its own, since connecting blocks. */
    private void connect() {
        try {
            while (!closed && !tryToConnect()) {
                Thread.sleep(500);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Returns false if the attempt should be repeated. */
    private boolean tryToConnect() {
        try {
            start(new BatchScript(source, settings));
        } catch (LinkageError e) {
            status.misconfigured(
                    "it needs Redisson 3.49 or later, and the one on the class path lacks " + e.getMessage());
        } catch (RuntimeException e) {
            status.markDown(status, e);
            return false;
        }
        return true;
    }

    private void start(BatchScript script) {

        MaintenanceScripts scripts = new MaintenanceScripts(script, settings, clock);
        Supplier<CompletableFuture<Void>> resets = () ->
                known.broadcast.exchange(scripts, (name, time) -> known.applyReset(name, time, !outageStore.isEmpty()));
        OutageWriteBack writeBack = new OutageWriteBack(outageStore, senders, resets);
        sharedMap.connect(scripts);
        senders.open(script);
        long tick = Micros.of(settings.timeout()) / BatchSender.TICKS_PER_TIMEOUT;
        repeat(() -> Micros.SECOND, () -> beat(scripts));
        repeat(
                () -> RESETS_INTERVAL,
                () -> resets.get().whenComplete((done, failure) -> status.backgroundTask("news of resets", failure)));
        repeat(writeBack::pause, writeBack::step);
        repeat(() -> tick, () -> {
            senders.forEach(BatchSender::tick);
            return DONE;
        });
    }

    /** Runs a task now, and again a pause after each success or failure, until the store is closed. */
    private void repeat(LongSupplier pause, Supplier<CompletableFuture<Void>> task) {
        if (!closed) {
            var unused = DONE.thenCompose(start -> task.get())
                    .whenComplete((done, failure) -> scheduler.after(pause.getAsLong(), () -> repeat(pause, task)));
        }
    }

    /** The heartbeat is also how an idle instance notices an outage, or that its clock was set back. */
    private CompletableFuture<Void> beat(MaintenanceScripts scripts) {
        monotonicClock.nowInBackground();
        ownership.claim(scripts);
        evictions.check(scripts);
        return instanceCounter.beat(scripts).whenComplete((done, failure) -> {
            status.backgroundTask("heartbeats, by which instances count each other", failure);
            if (failure != null) {
                senders.forEach(BatchSender::checkHealth);
            }
        });
    }

    @Override
    public void close() {
        status.shutDown();
        permitLeases.close();
        closed = true;
        slotRenewals.close();
        connector.interrupt();
        senders.forEach(BatchSender::shutDown);
        source.close();
    }
}
