package dev.sluice.redis;

import dev.sluice.CapacityExceededException;
import dev.sluice.store.Claim;
import dev.sluice.store.Micros;
import dev.sluice.store.Request;
import dev.sluice.store.Store;
import dev.sluice.store.Verdict;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Takes requests to Redis one batch at a time. What arrives meanwhile goes as the next batch, so a lone call never
 * waits and a busy instance sends few scripts.
 *
 * <p>When a batch fails or is late, the lane closes: the standby decides at once until a probe gets through. Lateness is
 * counted in ticks of a timer, not by the clock, so that time in which this JVM stood still is not held against Redis.
 */
final class Lane {

    static final int TICKS_PER_TIMEOUT = 10;

    private static final long LONGEST_HOLD = TimeUnit.MICROSECONDS.toNanos(30);
    private static final long PROBE_INTERVAL = TimeUnit.MILLISECONDS.toNanos(250);

    private final Script script;
    private final Store standby;
    private final RefusalMemory memory;
    private final Clock clock;
    private final RedisStatus status;
    private final Claim probe;

    private final Courier courier = new Courier();
    private final Backlog waiting;
    private @Nullable Flight flight;
    private boolean departing;
    private volatile boolean crowded;
    private volatile boolean open;
    private long nextProbe = System.nanoTime();

    /** @param probe a claim in its slot that is charged, since a full or read-only Redis still answers what does not write */
    Lane(Script script, Store standby, RefusalMemory memory, Clock clock, RedisStatus status, Claim probe) {
        this.script = script;
        this.standby = standby;
        this.memory = memory;
        this.clock = clock;
        this.status = status;
        this.probe = probe;
        this.waiting = new Backlog(script.keys);
    }

    CompletableFuture<Verdict> submit(Request request) {
        Pending call = new Pending(request);
        boolean queued;
        boolean idle;
        synchronized (this) {
            if (waiting.isFull()) {
                String name = request.claims().get(0).quota().name();
                return CompletableFuture.failedFuture(
                        new CapacityExceededException(name, "Too many calls are waiting."));
            }
            queued = open;
            if (queued) {
                waiting.add(call);
            }
            idle = queued && flight == null && !departing;
            departing |= idle;
        }
        if (idle) {
            courier.dispatch(this::depart);
        }
        return queued ? call : standby.submit(request);
    }

    /** Called {@link #TICKS_PER_TIMEOUT} times in each timeout. */
    void tick() {
        Flight late = null;
        Flight probing = null;
        synchronized (this) {
            if (flight == null && !open && System.nanoTime() - nextProbe >= 0) {
                nextProbe = System.nanoTime() + PROBE_INTERVAL;
                waiting.add(new Pending(probing()));
                probing = board();
            } else if (flight != null && courier.isListening() && ++flight.ticks > TICKS_PER_TIMEOUT) {
                late = flight.probe ? null : flight;
            }
        }
        send(probing);
        if (late != null) {
            fail(late, new TimeoutException("no answer within sluice.redis.timeout"));
        }
    }

    /** Returns when what was submitted before has been decided. */
    void awaitEarlier() {
        submit(Request.peek(List.of(probe))).join();
    }

    /** Has an open lane find out whether it should be. */
    void check() {
        if (open) {
            var unused = submit(probing());
        }
    }

    void clear() {
        script.deleteAll();
    }

    boolean isOpen() {
        return open;
    }

    /** Hands what is still waiting to the standby. */
    void shutDown() {
        Flight last;
        synchronized (this) {
            last = flight != null ? flight : new Flight(new Batch(script.keys), true);
            flight = last;
        }
        fail(last, new CancellationException("shut down"));
    }

    private Request probing() {
        return Request.acquire(List.of(probe));
    }

    private void depart() {
        letCallersIn();
        Flight next;
        synchronized (this) {
            departing = false;
            next = open && flight == null ? board() : null;
        }
        send(next);
    }

    /**
     * A batch costs as much as a dozen calls. So where calls have been coming together, threads that are waiting for this
     * core go first, and theirs join the batch. With a core to spare, or a lone caller, nothing waits.
     */
    @SuppressWarnings("ThreadPriorityCheck") // Only a hint: nothing depends on it.
    private void letCallersIn() {
        if (crowded) {
            Thread.yield();
        }
    }

    /** Holds the next batch while the callers of the last keep coming back, but for less than a round trip takes. */
    private void letCallersReturn(int answered) {
        if (answered == 1) {
            return;
        }
        long start = System.nanoTime();
        int seen = waiting.size();
        for (int quiet = 0; seen < answered && quiet < 2 && System.nanoTime() - start < LONGEST_HOLD; ) {
            letCallersIn();
            int arrived = waiting.size();
            quiet = arrived == seen ? quiet + 1 : 0;
            seen = arrived;
        }
    }

    private @Nullable Flight board() {
        Batch batch = waiting.next();
        flight = batch == null ? null : new Flight(batch, !open);
        return flight;
    }

    private void send(@Nullable Flight next) {
        if (next == null) {
            return;
        }
        long sentAt = Micros.now(clock);
        try {
            var unused = script.send(next.batch, sentAt, next.probe).whenComplete((values, failure) -> {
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

    private void deliver(Flight landed, List<byte[]> values, long sentAt) {
        try {
            if (landed.probe) {
                courier.moveTo(script.thread(probe.account()));
            }
            status.watcher.answered(landed.batch.calls, System.nanoTime() - landed.boarded);
            status.foundCorrupt(landed.batch.replay(values, memory, sentAt));
            // A light batch costs little but its round trip, so callers who come straight back should be in the next.
            // After a heavy one, Redis should have work while this thread hands out verdicts.
            boolean light = landed.batch.isLight();
            crowded = landed.batch.calls > 1;
            if (light) {
                landed.batch.complete();
                letCallersReturn(landed.batch.calls);
            }
            Flight next;
            synchronized (this) {
                if (flight != landed) {
                    return;
                }
                // A Redis that answers, but slower than the timeout, would only close the lane again.
                open = !landed.probe || landed.ticks <= TICKS_PER_TIMEOUT;
                next = board();
            }
            send(next);
            if (!light) {
                landed.batch.complete();
            }
            if (landed.probe && isOpen()) {
                status.reached(this);
            }
        } catch (RuntimeException e) {
            fail(landed, e);
        }
    }

    private void fail(Flight lost, Throwable failure) {
        List<Pending> stranded = new ArrayList<>(lost.probe ? List.of() : lost.batch.calls());
        synchronized (this) {
            if (flight != lost) {
                return;
            }
            flight = null;
            open = false;
            stranded.addAll(waiting.drain());
        }
        for (Pending call : stranded) {
            call.follow(standby);
        }
        status.watcher.failed();
        status.lost(this, failure);
    }

    private static final class Flight {
        final Batch batch;
        final boolean probe;
        final long boarded = System.nanoTime();
        int ticks;

        Flight(Batch batch, boolean probe) {
            this.batch = batch;
            this.probe = probe;
        }
    }
}
