package dev.sluice.internal.redis;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * The calls waiting for a sender. Each call's own thread adds it to a batch, so Redis does not idle while keys are
 * hashed. The {@link BatchSender}'s lock guards the queue, except that any thread may read {@link #size}.
 */
final class BatchQueue {

    private static final int MAX_CALLS = 100_000;

    private final RedisKeys keys;
    private final Deque<Batch> batches = new ArrayDeque<>();
    private final AtomicInteger calls = new AtomicInteger();

    BatchQueue(RedisKeys keys) {
        this.keys = keys;
    }

    int size() {
        return calls.getOpaque();
    }

    boolean isFull() {
        return size() >= MAX_CALLS;
    }

    void add(PendingRequest call) {
        Batch last = batches.peekLast();
        if (last == null || last.isFull()) {
            last = new Batch(keys);
            batches.add(last);
        }
        last.add(call);
        calls.setOpaque(size() + 1);
    }

    long earliestTick() {
        return batches.stream().mapToLong(batch -> batch.earliestTick).min().orElse(Long.MAX_VALUE);
    }

    @Nullable
    Batch first() {
        return batches.peek();
    }

    Batch removeFirst() {
        Batch first = batches.remove();
        calls.setOpaque(size() - first.calls);
        return first;
    }

    List<PendingRequest> drain() {
        List<PendingRequest> all =
                batches.stream().flatMap(batch -> batch.calls().stream()).toList();
        batches.clear();
        calls.setOpaque(0);
        return all;
    }
}
