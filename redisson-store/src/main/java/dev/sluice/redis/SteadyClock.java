package dev.sluice.redis;

import dev.sluice.store.Micros;
import java.time.Clock;

/**
 * This instance's time in microseconds, and its estimate of Redis's. When the clock is set back it carries on from
 * where it was, since other instances on {@code sluice.redis.clock=client} may not have been set back with it.
 */
final class SteadyClock {
    private static final long UNUSED = Long.MIN_VALUE / 2;

    private final Clock clock;
    private volatile long offset;
    private volatile long latest = UNUSED;
    private volatile long redisLead;

    SteadyClock(Clock clock) {
        this.clock = clock;
    }

    long now() {
        // Read before the clock, so that a thread that pauses here does not seem to have gone back in time.
        long seen = latest;
        long time = Micros.now(clock) + offset;
        if (time < seen - Micros.SECOND) {
            return afterStepBack();
        }
        if (time > seen + 1000) {
            latest = time;
        }
        return time;
    }

    private synchronized long afterStepBack() {
        long seen = latest;
        long raw = Micros.now(clock);
        offset = Math.max(offset, seen - raw);
        return raw + offset;
    }

    /** For work in the background, which leaves a test free to set its clock before its first call. */
    long nowInBackground() {
        return latest == UNUSED ? Micros.now(clock) : now();
    }

    /** Quicker than {@link #now}, and only good for telling that no time has passed. */
    long millis() {
        return clock.millis();
    }

    long redisNow() {
        return now() + redisLead;
    }

    /** Notes Redis's time in the reply to what was sent at this local time. */
    void compare(long redisTime, long sentAt) {
        redisLead = redisTime - sentAt;
    }

    void reset() {
        latest = UNUSED;
        offset = 0;
    }
}
