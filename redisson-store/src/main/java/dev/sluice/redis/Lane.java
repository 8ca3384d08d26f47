package dev.sluice.redis;

import dev.sluice.CapacityExceededException;
import dev.sluice.store.Micros;
import dev.sluice.store.Request;
import dev.sluice.store.Verdict;
import java.time.Clock;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;

/**
 * Takes requests to Redis one batch at a time. What arrives meanwhile goes as the next batch, so a lone call never
 * waits and a busy instance sends few scripts.
 *
 * <p>When a batch fails or is late, the lane closes: requests fail at once until a probe gets through. Lateness is
 * counted in ticks of a timer, not by the clock, so that time in which this JVM stood still is not held against Redis.
 */
final class Lane {

    static final int TICKS_PER_TIMEOUT = 10;

    private static final int MAX_WAITING = 100_000;
    private static final long PROBE_INTERVAL = TimeUnit.MILLISECONDS.toNanos(250);

    private final Script script;
    private final RefusalMemory memory;
    private final Clock clock;
    private final RedisStatus status;
    private final Request probe;

    private final Queue<Pending> waiting = new ArrayDeque<>();
    private final AtomicInteger delivering = new AtomicInteger();
    private @Nullable Flight flight;
    private @Nullable RedisUnavailableException closed = new RedisUnavailableException("not reached yet", null);
    private long nextProbe = System.nanoTime();

    /** @param probe a request that writes, since a full or read-only Redis still answers those that do not */
    Lane(Script script, RefusalMemory memory, Clock clock, RedisStatus status, Request probe) {
        this.script = script;
        this.memory = memory;
        this.clock = clock;
        this.status = status;
        this.probe = probe;
    }

    CompletableFuture<Verdict> submit(Request request) {
        Pending call = new Pending(request);
        Flight next;
        synchronized (this) {
            if (closed != null) {
                return CompletableFuture.failedFuture(closed);
            }
            if (waiting.size() >= MAX_WAITING) {
                String name = request.claims().get(0).quota().name();
                return CompletableFuture.failedFuture(
                        new CapacityExceededException(name, "Too many calls are waiting."));
            }
            waiting.add(call);
            next = flight == null ? board() : null;
        }
        send(next);
        return call;
    }

    /** Called {@link #TICKS_PER_TIMEOUT} times in each timeout. */
    void tick() {
        Flight late = null;
        Flight probing = null;
        synchronized (this) {
            if (flight == null && closed != null && System.nanoTime() - nextProbe >= 0) {
                nextProbe = System.nanoTime() + PROBE_INTERVAL;
                waiting.add(new Pending(probe));
                probing = board();
            } else if (flight != null && delivering.get() == 0 && ++flight.ticks > TICKS_PER_TIMEOUT) {
                // While replies are being delivered, the thread that would read the next one is busy with our work.
                late = flight.probe ? null : flight;
            }
        }
        send(probing);
        if (late != null) {
            fail(late, new RedisUnavailableException("no answer within sluice.redis.timeout", null));
        }
    }

    synchronized boolean isOpen() {
        return closed == null;
    }

    /** Fails what is still waiting, for good. */
    void shutDown() {
        Flight last;
        synchronized (this) {
            last = flight != null ? flight : new Flight(new Batch(), true);
            flight = last;
        }
        fail(last, new RedisUnavailableException("shut down", null));
    }

    private @Nullable Flight board() {
        if (waiting.isEmpty()) {
            flight = null;
            return null;
        }
        Batch batch = new Batch();
        while (!waiting.isEmpty() && !batch.isFull()) {
            batch.add(waiting.remove());
        }
        flight = new Flight(batch, closed != null);
        return flight;
    }

    private void send(@Nullable Flight next) {
        if (next == null) {
            return;
        }
        long sentAt = Micros.now(clock);
        try {
            CompletableFuture<List<byte[]>> reply = script.send(next.batch, sentAt, next.probe);
            next.reply = reply;
            var unused = reply.whenComplete((values, failure) -> {
                if (failure == null) {
                    deliver(next, values, sentAt);
                } else {
                    fail(next, failure);
                }
            });
        } catch (RuntimeException e) {
            fail(next, e);
        }
    }

    private void deliver(Flight landed, List<byte[]> values, long sentAt) {
        delivering.incrementAndGet();
        try {
            // Before the next batch leaves, so that the memory learns of batches in their order.
            status.foundCorrupt(landed.batch.replay(values, memory, sentAt));
            Flight next;
            synchronized (this) {
                if (flight != landed) {
                    return;
                }
                // A Redis that answers, but slower than the timeout, would only close the lane again.
                closed = landed.probe && landed.ticks > TICKS_PER_TIMEOUT ? closed : null;
                next = board();
            }
            send(next);
            landed.batch.complete();
            if (landed.probe && isOpen()) {
                status.reached(this);
            }
        } catch (RuntimeException e) {
            fail(landed, e);
        } finally {
            delivering.decrementAndGet();
        }
    }

    private void fail(Flight lost, Throwable failure) {
        Throwable cause = NestedExceptionUtils.getMostSpecificCause(failure);
        RedisUnavailableException unavailable =
                new RedisUnavailableException(String.valueOf(cause.getMessage()), cause);
        List<Pending> stranded;
        synchronized (this) {
            if (flight != lost) {
                return;
            }
            flight = null;
            closed = unavailable;
            stranded = List.copyOf(waiting);
            waiting.clear();
        }
        CompletableFuture<?> reply = lost.reply;
        if (reply != null) {
            reply.cancel(false);
        }
        lost.batch.fail(unavailable);
        stranded.forEach(call -> call.completeExceptionally(unavailable));
        status.lost(this, unavailable);
    }

    private static final class Flight {
        final Batch batch;
        final boolean probe;
        int ticks;
        volatile @Nullable CompletableFuture<?> reply;

        Flight(Batch batch, boolean probe) {
            this.batch = batch;
            this.probe = probe;
        }
    }
}
