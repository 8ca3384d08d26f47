package dev.sluice.internal.redis;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A sender's batches, from the first call in one until its reply. Each call's own thread adds it to a batch, so Redis
 * does not idle while keys are hashed. On a fast link one batch is in flight at a time, and on a slow link several. The
 * {@link BatchSender}'s lock guards this class.
 */
final class BatchQueue {

    private static final int MAX_CALLS = 100_000;

    /** A batch in flight, since this tick of its sender and this time of the scheduler. */
    record Sent(Batch batch, ConnectionWindow window, long tick, long time) {}

    private final RedisKeys keys;
    private final Deque<Batch> waiting = new ArrayDeque<>();
    private final Deque<Sent> inFlight = new ArrayDeque<>();
    private int waitingCalls;

    BatchQueue(RedisKeys keys) {
        this.keys = keys;
    }

    boolean isFull() {
        return waitingCalls >= MAX_CALLS;
    }

    void add(PendingRequest call) {
        Batch last = waiting.peekLast();
        if (last == null || last.isFull()) {
            last = new Batch(keys);
            waiting.add(last);
        }
        last.add(call);
        waitingCalls++;
    }

    /** Batches in flight share no key, since a client with a pool of connections may reorder them. */
    boolean hasBatchToSend(ConnectionWindow window) {
        Batch next = waiting.peek();
        return next != null
                && (inFlight.isEmpty()
                        || (window.isSlow() && inFlight.stream().noneMatch(sent -> next.mustFollow(sent.batch))));
    }

    Batch removeFirst() {
        Batch first = waiting.remove();
        waitingCalls -= first.calls;
        return first;
    }

    Sent send(Batch batch, ConnectionWindow window, long tick, long time) {
        Sent sent = new Sent(batch, window, tick, time);
        inFlight.add(sent);
        window.enter();
        return sent;
    }

    /** Returns false if the batch was answered or given up already. */
    boolean finish(Sent sent) {
        return inFlight.remove(sent);
    }

    @Nullable
    Sent oldestInFlight() {
        return inFlight.peek();
    }

    List<Sent> inFlight() {
        return List.copyOf(inFlight);
    }

    /** The tick at which the longest wait of any call began. */
    long earliestTick() {
        return Stream.concat(inFlight.stream().map(Sent::batch), waiting.stream())
                .mapToLong(batch -> batch.earliestTick)
                .min()
                .orElse(Long.MAX_VALUE);
    }

    List<PendingRequest> drainWaiting() {
        List<PendingRequest> all =
                waiting.stream().flatMap(batch -> batch.calls().stream()).toList();
        waiting.clear();
        waitingCalls = 0;
        return all;
    }
}
