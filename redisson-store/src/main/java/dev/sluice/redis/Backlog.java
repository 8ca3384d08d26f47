package dev.sluice.redis;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The calls that wait for a lane. Each is put in its batch as it arrives, on its own thread, so that Redis does not stand
 * idle while keys are hashed. Not thread-safe.
 */
final class Backlog {

    private static final int MAX_CALLS = 100_000;

    private final Keys keys;
    private final Deque<Batch> batches = new ArrayDeque<>();
    private int calls;

    Backlog(Keys keys) {
        this.keys = keys;
    }

    boolean isFull() {
        return calls >= MAX_CALLS;
    }

    void add(Pending call) {
        Batch last = batches.peekLast();
        if (last == null || last.isFull()) {
            last = new Batch(keys);
            batches.add(last);
        }
        last.add(call);
        calls++;
    }

    @Nullable
    Batch next() {
        Batch first = batches.poll();
        calls -= first == null ? 0 : first.calls;
        return first;
    }

    List<Pending> drain() {
        List<Pending> all =
                batches.stream().flatMap(batch -> batch.calls().stream()).toList();
        batches.clear();
        calls = 0;
        return all;
    }
}
