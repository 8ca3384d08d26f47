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
 * Takes requests to Redis one batch at a time. What arrives meanwhile goes as the next batch, so a lone call never
 * waits and a busy instance sends few scripts.
 *
 * <p>While its {@link SenderHealth} is not UP, the standby decides. Afterwards, what the standby has of an account goes to
 * Redis ahead of the account's next call.
 *
 * <p>Lateness is counted in ticks of a timer, not by the clock, so that time in which this JVM stood still is not held
 * against Redis.
 */
final class BatchSender {
    static final int TICKS_PER_TIMEOUT = 10;

    /** In ticks. With the time it takes to notice, a call waits two timeouts at most. */
    private static final int LONGEST_WAIT = 16;

    /** What the lanes of one store share. */
    record Parts(
            OutageStore standby,
            RefusalCache memory,
            LastKnownUsage known,
            MonotonicClock clock,
            Scheduler scheduler,
            RedisStatus status,
            IntSupplier instances) {}

    private final BatchScript script;
    private final Parts parts;
    private final Charge probe;
    private final IoThread courier = new IoThread();
    private final BatchQueue waiting;
    private final BatchDelay delay;
    private final SenderHealth health;

    private @Nullable Flight flight;
    private boolean departing;

    private volatile long ticks;

    /** @param probe a claim in its slot that is charged, since a full or read-only Redis still answers what does not write */
    BatchSender(BatchScript script, Parts parts, Charge probe) {
        this.script = script;
        this.parts = parts;
        this.probe = probe;
        this.waiting = new BatchQueue(script.keys);
        this.delay = new BatchDelay(waiting);
        this.health = new SenderHealth(parts.scheduler, parts.instances);
    }

    /** @param waited the ticks that its caller has already waited, in other lanes */
    PendingRequest submit(StoreRequest request, long waited) {
        PendingRequest call = new PendingRequest(request);
        Flight overloaded = null;
        boolean queued;
        boolean idle;
        synchronized (this) {
            // However long another lane took, this one is not at fault while it is quick.
            call.since = ticks - Math.min(waited, LONGEST_WAIT - SenderHealth.QUICK_TICKS);
            if (waiting.isFull()) {
                overloaded = flight;
            }
            queued = !waiting.isFull() && enqueue(call);
            idle = queued && claimDeparture();
        }
        if (overloaded != null) {
            overload(overloaded);
        }
        if (idle) {
            courier.dispatch(this::depart);
        }
        if (!queued) {
            call.follow(parts.standby, false);
        }
        return call;
    }

    /** The ticks for which the caller of one of its requests has waited. */
    long waited(PendingRequest call) {
        return ticks - call.since;
    }

    /** False if the standby is to decide it. */
    private boolean enqueue(PendingRequest call) {
        if (health.state() == State.DOWN) {
            return false;
        }
        if (health.state() == State.READ_ONLY) {
            call.lookOnly();
        } else if (!parts.standby.isEmpty()) {
            if (health.keepsShares() && parts.standby.canContinue(call.request)) {
                return false;
            }
            call.request.claims().forEach(claim -> enqueueUnsent(claim, true));
        }
        waiting.add(call);
        return true;
    }

    /** Sends what the standby has of an account, if Redis can take it. */
    List<PendingRequest> writeBack(Charge claim) {
        List<PendingRequest> sent;
        boolean idle;
        synchronized (this) {
            sent = health.state() == State.UP ? enqueueUnsent(claim, !health.keepsShares()) : List.of();
            idle = !sent.isEmpty() && claimDeparture();
        }
        if (idle) {
            courier.dispatch(this::depart);
        }
        return sent;
    }

    private List<PendingRequest> enqueueUnsent(Charge claim, boolean forget) {
        List<PendingRequest> unsent = parts.standby.takeUnsent(claim, forget).stream()
                .map(PendingRequest::new)
                .toList();
        for (PendingRequest call : unsent) {
            call.writesBack = true;
            call.since = ticks;
            waiting.add(call);
        }
        return unsent;
    }

    private boolean claimDeparture() {
        boolean idle = flight == null && !departing;
        departing |= idle;
        return idle;
    }

    /** Called {@link #TICKS_PER_TIMEOUT} times in each timeout. */
    @SuppressWarnings("NonAtomicVolatileUpdate") // Only under the lock.
    void tick() {
        Flight late = null;
        Flight overloaded = null;
        boolean probes;
        synchronized (this) {
            if ((flight != null || health.isProbing()) && courier.isListening()) {
                ticks++;
            }
            if (flight != null && ticks - flight.since > TICKS_PER_TIMEOUT) {
                late = flight;
            } else if (flight != null && ticks - Math.min(flight.batch.since, waiting.since()) > LONGEST_WAIT) {
                overloaded = flight;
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

    /** Returns when what was submitted before has been decided. */
    void awaitEarlier() {
        submit(StoreRequest.peek(List.of(probe)), 0).join();
    }

    /** Has a lane that is up find out whether it should be. */
    void check() {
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

    /** Hands what is still waiting to the standby. */
    void shutDown() {
        Flight last;
        synchronized (this) {
            last = flight != null ? flight : new Flight(new Batch(script.keys), ticks);
            flight = last;
        }
        fail(last, new CancellationException("shut down"));
    }

    private void probe() {
        Batch batch = new Batch(script.keys);
        batch.add(new PendingRequest(StoreRequest.acquire(List.of(probe))));
        Flight sent = new Flight(batch, ticks);
        long sentAt = parts.clock.nowInBackground();

        var unused = CompletableFuture.completedFuture(batch)
                .thenCompose(ready -> script.send(ready, sentAt, true))
                .thenAccept(values -> {
                    courier.moveTo(script.thread(probe.account()));
                    replay(sent, values, sentAt);
                })
                .whenComplete((done, failure) -> probed(sent, failure));
    }

    private void probed(Flight sent, @Nullable Throwable failure) {
        synchronized (this) {
            health.probed(ticks - sent.since, failure);
        }

        if (failure != null) {
            parts.status.watcher.failed();
            parts.status.lost(this, failure);
        } else if (isUp()) {
            parts.status.reached(this);
        }
    }

    private void depart() {
        delay.yieldIfBusy();
        Flight next;
        synchronized (this) {
            departing = false;
            next = flight == null ? board() : null;
        }
        send(next);
    }

    private @Nullable Flight board() {
        Batch batch = waiting.next();
        flight = batch == null ? null : new Flight(batch, ticks);
        return flight;
    }

    private void send(@Nullable Flight next) {
        if (next == null) {
            return;
        }
        long sentAt = parts.clock.now();
        try {
            var unused = script.send(next.batch, sentAt, false).whenComplete((values, failure) -> {
                if (failure == null) {
                    courier.deliver(() -> deliver(next, values, sentAt));
                } else {
                    fail(next, failure);
                }
            });
        } catch (RuntimeException e) {
            fail(next, e);
        }
    }

    private void replay(Flight landed, List<byte[]> values, long sentAt) {
        parts.status.watcher.answered(landed.batch.calls, System.nanoTime() - landed.boarded);
        parts.status.foundCorrupt(landed.batch.replay(values));
        parts.clock.compare(landed.batch.redisTime, sentAt);
    }

    private void deliver(Flight landed, List<byte[]> values, long sentAt) {
        try {
            replay(landed, values, sentAt);
            // Unless Redis decides, its usage is not the whole story: the standby may have a reset, or
            // allow every call.
            if (isUp()) {
                parts.memory.learn(landed.batch, sentAt);
            }
            parts.known.learn(landed.batch);
            // A light batch costs little but its round trip, so callers who come straight back should be in the next.
            // After a heavy one, Redis should have work while this thread hands out verdicts.
            boolean light = landed.batch.isLight();
            delay.answered(landed.batch.calls);
            if (light) {
                complete(landed.batch);
                delay.awaitReturningCallers();
            }
            Flight next;
            synchronized (this) {
                if (flight != landed) {
                    return;
                }
                next = board();
            }
            send(next);
            if (!light) {
                complete(landed.batch);
            }
        } catch (RuntimeException e) {
            fail(landed, e);
        }
    }

    private void complete(Batch batch) {
        for (Batch.Group group : batch.groups) {
            for (PendingRequest call : group.calls()) {
                if (call.onlyLooks()) {
                    call.follow(parts.standby, false);
                } else {
                    call.complete(call.replayed);
                }
            }
        }
    }

    private void overload(Flight current) {
        synchronized (this) {
            health.overloaded();
        }
        fail(
                current,
                new TimeoutException("it is too slow for this load; calls would wait over twice sluice.redis.timeout"));
    }

    private void fail(Flight lost, Throwable failure) {
        ScriptFailure kind = ScriptFailure.of(failure);
        List<PendingRequest> sent = new ArrayList<>(lost.batch.calls());
        List<PendingRequest> unsent;
        boolean idle;
        synchronized (this) {
            if (flight != lost) {
                return;
            }
            flight = null;
            health.failed(kind == ScriptFailure.CANNOT_WRITE && sent.stream().noneMatch(PendingRequest::onlyLooks));

            unsent = new ArrayList<>(waiting.drain());
            sent.removeIf(call -> !call.writesBack && enqueue(call));
            unsent.removeIf(call -> !call.writesBack && enqueue(call));
            idle = waiting.size() > 0 && claimDeparture();
        }
        sent.forEach(call -> call.follow(parts.standby, kind == ScriptFailure.MAY_HAVE_RUN));
        unsent.forEach(call -> call.follow(parts.standby, false));
        if (idle) {
            courier.dispatch(this::depart);
        }
        parts.status.watcher.failed();
        parts.status.lost(this, failure);
    }

    private static final class Flight {
        final Batch batch;
        final long since;
        final long boarded = System.nanoTime();

        Flight(Batch batch, long since) {
            this.batch = batch;
            this.since = since;
        }
    }
}
