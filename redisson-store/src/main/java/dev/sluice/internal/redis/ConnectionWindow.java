package dev.sluice.internal.redis;

import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * Lets as many batches onto a connection as keep its Redis busy, which is more the further away it is. On a Cluster, a
 * master has a sender for each of its hash tags, and those that wait in line here gather larger batches. That pays,
 * since a script call costs as much as three keys. A sender may take this object's lock while it holds its own.
 */
final class ConnectionWindow {

    private static final long MICROS_PER_BATCH = 25;
    private static final int FEWEST = 6;
    private static final int MOST = 64;
    private static final long SLOW_ROUND_TRIP = 500;

    private final Deque<Runnable> line = new ArrayDeque<>();
    private int inFlight;

    /** The shortest round trip, which is the link's own. Longer ones include Redis's backlog. 0 until one is known. */
    private volatile long roundTrip;

    /** Whether waiting for a batch in flight would cost a call more than a larger batch would save. */
    boolean isSlow() {
        return roundTrip >= SLOW_ROUND_TRIP;
    }

    /** Whether a batch may leave now. If not, {@code onTurn} runs when it may. */
    synchronized boolean hasRoom(Runnable onTurn) {
        if (line.isEmpty() && inFlight < size()) {
            return true;
        }
        line.add(onTurn);
        return false;
    }

    synchronized void enter() {
        inFlight++;
    }

    /**
     * Lets the next senders go once there is room for {@link #FEWEST}, so that their batches share a write. With a
     * nearby Redis, that is when every batch in flight has been answered.
     *
     * @param micros the batch's round trip; negative if it failed, since the link may then change
     */
    void leave(long micros) {
        synchronized (this) {
            if (micros != 0 && (roundTrip == 0 || micros < roundTrip)) {
                roundTrip = Math.max(0, micros);
            }
            if (size() - --inFlight < FEWEST) {
                return;
            }
        }
        for (Runnable turn = nextTurn(); turn != null; turn = nextTurn()) {
            turn.run();
        }
    }

    private synchronized @Nullable Runnable nextTurn() {
        return inFlight < size() ? line.poll() : null;
    }

    private long size() {
        return Math.max(FEWEST, Math.min(MOST, roundTrip / MICROS_PER_BATCH));
    }
}
