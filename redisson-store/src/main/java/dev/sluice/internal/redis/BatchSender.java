package dev.sluice.internal.redis;

import dev.sluice.internal.redis.BatchQueue.Sent;
import dev.sluice.internal.redis.SenderHealth.State;
import dev.sluice.internal.store.Charge;
import dev.sluice.internal.store.Scheduler;
import dev.sluice.internal.store.StoreRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Sends requests to Redis in batches. Requests that arrive while no batch may leave form the next, so a lone call never
 * waits and a busy instance runs few scripts. While the {@link SenderHealth} is not UP, the {@link OutageStore} decides;
 * afterwards, a key's usage from the outage is sent ahead of the key's next call.
 *
 * <p>The sender's own lock guards its queue and its health. Futures are completed outside the lock. Timeouts are counted
 * in timer ticks, not by the clock, so that a pause of this JVM is not blamed on Redis.
 */
final class BatchSender {
    static final int TICKS_PER_TIMEOUT = 10;

    /** With the ticks that it takes to notice, this keeps a call's total wait within two timeouts. */
    private static final int MAX_WAIT_TICKS = 16;

    /** The collaborators that all senders of a store share. */
    record Parts(
            OutageStore outageStore,
            RefusalCache refusals,
            LastKnownUsage known,
            MonotonicClock clock,
            Scheduler scheduler,
            RedisStatus status,
            IntSupplier instances) {}

    private final BatchScript script;
    private final Parts parts;
    private final Charge probe;
    private final IoThread ioThread = new IoThread();
    private final BatchQueue queue;
    private final SenderHealth health;

    private volatile ConnectionWindow window = new ConnectionWindow();

    private boolean sendScheduled;

    /** Whether the next batch waits for room in the window. */
    private boolean inLine;

    private volatile long ticks;

    /** @param probe a charge in this sender's slot. A probe must write: a full or read-only Redis still reads. */
    BatchSender(BatchScript script, Parts parts, Charge probe) {
        this.script = script;
        this.parts = parts;
        this.probe = probe;
        this.queue = new BatchQueue(script.keys);
        this.health = new SenderHealth(parts.scheduler, parts.instances);
    }

    /** @param waited the ticks that the call has already spent in other senders */
    PendingRequest submit(StoreRequest request, long waited) {
        return submit(new PendingRequest(request), waited);
    }

    private PendingRequest submit(PendingRequest call, long waited) {
        boolean overloaded;
        boolean queued;
        boolean idle;
        synchronized (this) {
            // Leave this sender time for a quick reply, however long other senders took.
            call.startTick = ticks - Math.min(waited, MAX_WAIT_TICKS - SenderHealth.QUICK_TICKS);
            overloaded = queue.isFull();
            queued = !overloaded && enqueue(call);
            idle = queued && scheduleSend();
        }
        if (overloaded) {
            overload();
        }
        if (idle) {
            ioThread.dispatch(this::sendWaiting);
        }
        if (!queued) {
            call.decideLocally(parts.outageStore, false);
        }
        return call;
    }

    long ticksWaited(PendingRequest call) {
        return ticks - call.startTick;
    }

    /** Returns false if the outage store must decide the call instead. */
    private boolean enqueue(PendingRequest call) {
        if (health.state() == State.DOWN) {
            return false;
        }
        if (health.state() == State.READ_ONLY) {
            call.peekOnly();
        } else if (!parts.outageStore.isEmpty()) {
            if (health.keepsShares() && parts.outageStore.canContinue(call.request)) {
                return false;
            }
            call.request.charges().forEach(charge -> enqueueUnsent(charge, true));
        }
        queue.add(call);
        return true;
    }

    /** Sends the outage store's unsent changes to the charge's key, if this sender is up. */
    List<PendingRequest> writeBack(Charge charge) {
        List<PendingRequest> sent;
        boolean idle;
        synchronized (this) {
            sent = health.state() == State.UP ? enqueueUnsent(charge, !health.keepsShares()) : List.of();
            idle = !sent.isEmpty() && scheduleSend();
        }
        if (idle) {
            ioThread.dispatch(this::sendWaiting);
        }
        return sent;
    }

    private List<PendingRequest> enqueueUnsent(Charge charge, boolean forget) {
        List<PendingRequest> unsent = parts.outageStore.takeUnsent(charge, forget).stream()
                .map(PendingRequest::new)
                .toList();
        for (PendingRequest call : unsent) {
            call.writesBack = true;
            call.startTick = ticks;
            queue.add(call);
        }
        return unsent;
    }

    private boolean scheduleSend() {
        boolean schedules = !sendScheduled && !inLine && queue.hasBatchToSend(window);
        sendScheduled |= schedules;
        return schedules;
    }

    /** Called {@link #TICKS_PER_TIMEOUT} times in each timeout. */
    @SuppressWarnings("NonAtomicVolatileUpdate") // Only under the lock.
    void tick() {
        boolean late;
        boolean overloaded;
        boolean probes;
        boolean overdue;
        synchronized (this) {
            Sent oldest = queue.oldestInFlight();
            if ((oldest != null || health.isProbing()) && ioThread.isResponsive()) {
                ticks++;
            }
            late = oldest != null && ticks - oldest.tick() > TICKS_PER_TIMEOUT;
            overloaded = oldest != null && !late && ticks - queue.earliestTick() > MAX_WAIT_TICKS;
            probes = health.startProbe();
            overdue = inLine;
        }
        if (overdue) {
            // Behind a Redis that hangs, each sender in the line would otherwise add a timeout to the next one's wait.
            ioThread.dispatch(this::takeTurn);
        }
        if (late) {
            failAll(new TimeoutException("no answer within sluice.redis.timeout"));
        }
        if (overloaded) {
            overload();
        }
        if (probes) {
            probe();
        }
    }

    void awaitEarlierRequests() {
        PendingRequest last = new PendingRequest(StoreRequest.peek(List.of(probe)));
        last.followsAll = true;
        submit(last, 0).join();
    }

    /** Sends a probe charge as an ordinary request, so that an idle sender notices an outage. */
    void checkHealth() {
        if (isUp()) {
            var unused = submit(StoreRequest.acquire(List.of(probe)), 0);
        }
    }

    boolean isUp() {
        return health.state() == State.UP;
    }

    boolean isDown() {
        return health.state() == State.DOWN;
    }

    /** Hands the queued and in-flight requests to the outage store. */
    void shutDown() {
        synchronized (this) {
            // An empty batch in flight, so that there is one to fail.
            var unused = queue.send(new Batch(script.keys), window, ticks, 0);
        }
        failAll(new CancellationException("shut down"));
    }

    private void probe() {
        Batch batch = new Batch(script.keys);
        batch.add(new PendingRequest(StoreRequest.acquire(List.of(probe))));
        Sent sent = new Sent(batch, window, ticks, parts.scheduler.now());
        long sentAt = parts.clock.nowInBackground();

        var unused = CompletableFuture.completedFuture(batch)
                .thenCompose(ready -> script.send(ready, sentAt, true))
                .thenAccept(values -> {
                    ioThread.moveTo(script.thread(probe.usageKey()));
                    window = script.window(probe.usageKey());
                    replay(sent, values, sentAt);
                })
                .whenComplete((done, failure) -> probed(sent, failure));
    }

    private void probed(Sent sent, @Nullable Throwable failure) {
        synchronized (this) {
            health.probed(ticks - sent.tick(), failure);
        }

        if (failure != null) {
            parts.status.watcher.failed();
            parts.status.markDown(this, failure);
        } else if (isUp()) {
            parts.status.markUp(this);
        }
    }

    private void sendWaiting() {
        for (Sent next = takeNext(false); next != null; next = takeNext(false)) {
            send(next);
        }
    }

    private void takeTurn() {
        Sent next = takeNext(true);
        if (next != null) {
            send(next);
            sendWaiting();
        }
    }

    private synchronized @Nullable Sent takeNext(boolean hasTurn) {
        sendScheduled = false;
        inLine &= !hasTurn;
        if (inLine || !queue.hasBatchToSend(window)) {
            return null;
        }
        inLine = !hasTurn && !window.hasRoom(this::takeTurn);
        return inLine ? null : queue.send(queue.removeFirst(), window, ticks, parts.scheduler.now());
    }

    private void send(Sent next) {
        long sentAt = parts.clock.now();
        try {
            var unused = script.send(next.batch(), sentAt, false).whenComplete((values, failure) -> {
                if (failure == null) {
                    ioThread.deliver(() -> deliver(next, values, sentAt));
                } else {
                    fail(next, failure);
                }
            });
        } catch (RuntimeException e) {
            fail(next, e);
        }
    }

    private void replay(Sent answered, List<byte[]> values, long sentAt) {
        parts.status.watcher.answered(answered.batch().calls, 1000 * (parts.scheduler.now() - answered.time()));
        parts.status.foundCorrupt(answered.batch().replay(values));
        parts.clock.recordRedisTime(answered.batch().redisTime, sentAt);
    }

    private void deliver(Sent answered, List<byte[]> values, long sentAt) {
        try {
            replay(answered, values, sentAt);
            // Cache refusals only while Redis decides: the outage store may hold a reset, or allow every call.
            if (isUp()) {
                parts.refusals.learn(answered.batch(), sentAt);
            }
            parts.known.learn(answered.batch());
            synchronized (this) {
                if (!queue.finish(answered)) {
                    return;
                }
            }
        } catch (RuntimeException e) {
            fail(answered, e);
            return;
        }
        // Send first, so that Redis works while this thread completes the calls.
        answered.window().leave(parts.scheduler.now() - answered.time());
        sendWaiting();
        complete(answered.batch());
    }

    private void complete(Batch batch) {
        for (Batch.Group group : batch.groups) {
            for (PendingRequest call : group.calls()) {
                if (call.onlyPeeks()) {
                    call.decideLocally(parts.outageStore, false);
                } else {
                    call.complete(call.replayed);
                }
            }
        }
    }

    private void overload() {
        synchronized (this) {
            health.overloaded();
        }
        failAll(new TimeoutException("it is too slow for this load; calls would wait over twice sluice.redis.timeout"));
    }

    private void failAll(Throwable failure) {
        List<Sent> lost;
        synchronized (this) {
            lost = queue.inFlight();
        }
        lost.forEach(sent -> fail(sent, failure));
    }

    private void fail(Sent lost, Throwable failure) {
        ScriptFailure kind = ScriptFailure.of(failure);
        List<PendingRequest> sent = new ArrayList<>(lost.batch().calls());
        List<PendingRequest> unsent;
        boolean idle;
        synchronized (this) {
            if (!queue.finish(lost)) {
                return;
            }
            health.failed(kind == ScriptFailure.CANNOT_WRITE && sent.stream().noneMatch(PendingRequest::onlyPeeks));

            // Waiting requests follow those in flight, to the outage store too.
            unsent = new ArrayList<>(queue.oldestInFlight() == null ? queue.drainWaiting() : List.of());
            sent.removeIf(call -> !call.writesBack && enqueue(call));
            unsent.removeIf(call -> !call.writesBack && enqueue(call));
            idle = scheduleSend();
        }
        lost.window().leave(-1);
        sent.forEach(call -> call.decideLocally(parts.outageStore, kind == ScriptFailure.MAY_HAVE_RUN));
        unsent.forEach(call -> call.decideLocally(parts.outageStore, false));
        if (idle) {
            ioThread.dispatch(this::sendWaiting);
        }
        parts.status.watcher.failed();
        parts.status.markDown(this, failure);
    }
}
