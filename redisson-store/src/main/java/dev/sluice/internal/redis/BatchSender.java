package dev.sluice.internal.redis;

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
 * Sends requests to Redis, one batch at a time. Requests that arrive meanwhile form the next batch, so a lone call
 * never waits and a busy instance runs few scripts. While the {@link SenderHealth} is not UP, the {@link OutageStore}
 * decides; afterwards, a key's usage from the outage is sent ahead of the key's next call.
 *
 * <p>A sender is idle, has a send scheduled (after a submit), or has a batch in flight (until its reply, failure or
 * timeout). Its own lock guards that state, the queue and the health. Futures are completed outside the lock. Timeouts
 * are counted in timer ticks, not by the clock, so that a pause of this JVM is not blamed on Redis.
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
    private final BatchQueue waiting;
    private final BatchDelay delay;
    private final SenderHealth health;

    private @Nullable SentBatch inFlight;
    private boolean sendScheduled;

    private volatile long ticks;

    /** @param probe a charge in this sender's slot. A probe must write: a full or read-only Redis still reads. */
    BatchSender(BatchScript script, Parts parts, Charge probe) {
        this.script = script;
        this.parts = parts;
        this.probe = probe;
        this.waiting = new BatchQueue(script.keys);
        this.delay = new BatchDelay(waiting);
        this.health = new SenderHealth(parts.scheduler, parts.instances);
    }

    /** @param waited the ticks that the call has already spent in other senders */
    PendingRequest submit(StoreRequest request, long waited) {
        PendingRequest call = new PendingRequest(request);
        SentBatch overloaded = null;
        boolean queued;
        boolean idle;
        synchronized (this) {
            // Leave this sender time for a quick reply, however long other senders took.
            call.startTick = ticks - Math.min(waited, MAX_WAIT_TICKS - SenderHealth.QUICK_TICKS);
            if (waiting.isFull()) {
                overloaded = inFlight;
            }
            queued = !waiting.isFull() && enqueue(call);
            idle = queued && scheduleSend();
        }
        if (overloaded != null) {
            overload(overloaded);
        }
        if (idle) {
            ioThread.dispatch(this::sendNext);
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
        waiting.add(call);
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
            ioThread.dispatch(this::sendNext);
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
            waiting.add(call);
        }
        return unsent;
    }

    private boolean scheduleSend() {
        boolean idle = inFlight == null && !sendScheduled;
        sendScheduled |= idle;
        return idle;
    }

    /** Called {@link #TICKS_PER_TIMEOUT} times in each timeout. */
    @SuppressWarnings("NonAtomicVolatileUpdate") // Only under the lock.
    void tick() {
        SentBatch late = null;
        SentBatch overloaded = null;
        boolean probes;
        synchronized (this) {
            if ((inFlight != null || health.isProbing()) && ioThread.isResponsive()) {
                ticks++;
            }
            if (inFlight != null && ticks - inFlight.sentTick > TICKS_PER_TIMEOUT) {
                late = inFlight;
            } else if (inFlight != null
                    && ticks - Math.min(inFlight.batch.earliestTick, waiting.earliestTick()) > MAX_WAIT_TICKS) {
                overloaded = inFlight;
            }
            probes = health.startProbe();
        }
        if (late != null) {
            fail(late, new TimeoutException("no answer within sluice.redis.timeout"));
        }
        if (overloaded != null) {
            overload(overloaded);
        }
        if (probes) {
            probe();
        }
    }

    void awaitEarlierRequests() {
        submit(StoreRequest.peek(List.of(probe)), 0).join();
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
        SentBatch last;
        synchronized (this) {
            last = inFlight != null ? inFlight : new SentBatch(new Batch(script.keys), ticks);
            inFlight = last;
        }
        fail(last, new CancellationException("shut down"));
    }

    private void probe() {
        Batch batch = new Batch(script.keys);
        batch.add(new PendingRequest(StoreRequest.acquire(List.of(probe))));
        SentBatch sent = new SentBatch(batch, ticks);
        long sentAt = parts.clock.nowInBackground();

        var unused = CompletableFuture.completedFuture(batch)
                .thenCompose(ready -> script.send(ready, sentAt, true))
                .thenAccept(values -> {
                    ioThread.moveTo(script.thread(probe.usageKey()));
                    replay(sent, values, sentAt);
                })
                .whenComplete((done, failure) -> probed(sent, failure));
    }

    private void probed(SentBatch sent, @Nullable Throwable failure) {
        synchronized (this) {
            health.probed(ticks - sent.sentTick, failure);
        }

        if (failure != null) {
            parts.status.watcher.failed();
            parts.status.markDown(this, failure);
        } else if (isUp()) {
            parts.status.markUp(this);
        }
    }

    private void sendNext() {
        delay.yieldIfBusy();
        SentBatch next;
        synchronized (this) {
            sendScheduled = false;
            next = inFlight == null ? takeNext() : null;
        }
        send(next);
    }

    private @Nullable SentBatch takeNext() {
        Batch batch = waiting.next();
        inFlight = batch == null ? null : new SentBatch(batch, ticks);
        return inFlight;
    }

    private void send(@Nullable SentBatch next) {
        if (next == null) {
            return;
        }
        long sentAt = parts.clock.now();
        try {
            var unused = script.send(next.batch, sentAt, false).whenComplete((values, failure) -> {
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

    private void replay(SentBatch answered, List<byte[]> values, long sentAt) {
        parts.status.watcher.answered(answered.batch.calls, System.nanoTime() - answered.sentNanos);
        parts.status.foundCorrupt(answered.batch.replay(values));
        parts.clock.recordRedisTime(answered.batch.redisTime, sentAt);
    }

    private void deliver(SentBatch answered, List<byte[]> values, long sentAt) {
        try {
            replay(answered, values, sentAt);
            // Cache refusals only while Redis decides: the outage store may hold a reset, or allow every call.
            if (isUp()) {
                parts.refusals.learn(answered.batch, sentAt);
            }
            parts.known.learn(answered.batch);
            // A light batch costs little but its round trip, so complete it first and let its threads join the next.
            // After a heavy batch, send the next first, so that Redis works while this thread completes the calls.
            boolean light = answered.batch.isLight();
            delay.recordBatchSize(answered.batch.calls);
            if (light) {
                complete(answered.batch);
                delay.awaitReturningCallers();
            }
            SentBatch next;
            synchronized (this) {
                if (inFlight != answered) {
                    return;
                }
                next = takeNext();
            }
            send(next);
            if (!light) {
                complete(answered.batch);
            }
        } catch (RuntimeException e) {
            fail(answered, e);
        }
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

    private void overload(SentBatch current) {
        synchronized (this) {
            health.overloaded();
        }
        fail(
                current,
                new TimeoutException("it is too slow for this load; calls would wait over twice sluice.redis.timeout"));
    }

    private void fail(SentBatch lost, Throwable failure) {
        ScriptFailure kind = ScriptFailure.of(failure);
        List<PendingRequest> sent = new ArrayList<>(lost.batch.calls());
        List<PendingRequest> unsent;
        boolean idle;
        synchronized (this) {
            if (inFlight != lost) {
                return;
            }
            inFlight = null;
            health.failed(kind == ScriptFailure.CANNOT_WRITE && sent.stream().noneMatch(PendingRequest::onlyPeeks));

            unsent = new ArrayList<>(waiting.drain());
            sent.removeIf(call -> !call.writesBack && enqueue(call));
            unsent.removeIf(call -> !call.writesBack && enqueue(call));
            idle = waiting.size() > 0 && scheduleSend();
        }
        sent.forEach(call -> call.decideLocally(parts.outageStore, kind == ScriptFailure.MAY_HAVE_RUN));
        unsent.forEach(call -> call.decideLocally(parts.outageStore, false));
        if (idle) {
            ioThread.dispatch(this::sendNext);
        }
        parts.status.watcher.failed();
        parts.status.markDown(this, failure);
    }

    private static final class SentBatch {
        final Batch batch;
        final long sentTick;
        final long sentNanos = System.nanoTime();

        SentBatch(Batch batch, long sentTick) {
            this.batch = batch;
            this.sentTick = sentTick;
        }
    }
}
