package dev.sluice.internal.redis;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A sender's batches in flight, and whether another may leave. On a fast link there is one, since Redis's time is then
 * what counts, and large batches save it. On a slow link there are several, so that a call need not wait a round trip
 * to leave. The {@link BatchSender}'s lock guards this class.
 */
final class SentBatches {

    private static final long SLOW_ROUND_TRIP = 500;
    private static final long MICROS_PER_BATCH = 40;
    private static final int MOST = 64;

    /** Its times are a sender's ticks, and the scheduler's microseconds. */
    static final class Sent {
        final Batch batch;
        final long tick;
        final long time;

        Sent(Batch batch, long tick, long time) {
            this.batch = batch;
            this.tick = tick;
            this.time = time;
        }
    }

    private final Deque<Sent> all = new ArrayDeque<>();

    /** The shortest round trip, which is the link's own. Longer ones include Redis's backlog. 0 until one is known. */
    private long roundTrip;

    /** Batches in flight share no key, since a client with a pool of connections may reorder them. */
    boolean hasRoomFor(Batch next) {
        if (all.size() >= (roundTrip < SLOW_ROUND_TRIP ? 1 : Math.min(MOST, roundTrip / MICROS_PER_BATCH))) {
            return false;
        }
        for (Sent sent : all) {
            if (next.mustFollow(sent.batch)) {
                return false;
            }
        }
        return true;
    }

    void add(Sent sent) {
        all.add(sent);
    }

    /** Returns false if the batch was given up meanwhile. */
    boolean answered(Sent sent, long now) {
        if (now > sent.time && (roundTrip == 0 || now - sent.time < roundTrip)) {
            roundTrip = now - sent.time;
        }
        return all.remove(sent);
    }

    /** Returns false if the batch was answered or given up already. The link may change, as after a failover. */
    boolean failed(Sent sent) {
        roundTrip = 0;
        return all.remove(sent);
    }

    @Nullable
    Sent oldest() {
        return all.peek();
    }

    List<Sent> all() {
        return List.copyOf(all);
    }

    long earliestTick() {
        return all.stream().mapToLong(sent -> sent.batch.earliestTick).min().orElse(Long.MAX_VALUE);
    }
}
