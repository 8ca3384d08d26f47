package dev.sluice.internal.redis;

import dev.sluice.internal.store.Micros;
import java.time.Clock;
import org.jspecify.annotations.Nullable;

/**
 * This instance's time in microseconds, and its estimate of Redis's. When the clock is set back it carries on from
 * where it was, since other instances on {@code sluice.redis.clock=client} may not have been set back with it. Later it
 * runs a thousandth slow until the clock has caught up.
 */
final class MonotonicClock {
    private static final long UNUSED = Long.MIN_VALUE / 2;

    /** How far it was ahead of the clock when that was set back, and what the clock then said. */
    private record Step(long lead, long at) {
        long leadAt(long raw) {
            return Math.max(0, lead - Math.max(0, raw - at - 60 * Micros.SECOND) / 1000);
        }
    }

    private final Clock clock;
    private volatile @Nullable Step step;
    private volatile long latest = UNUSED;
    private volatile long redisLead;

    MonotonicClock(Clock clock) {
        this.clock = clock;
    }

    long now() {
        // Read before the clock, so that a thread that pauses here does not seem to have gone back in time.
        long seen = latest;
        long time = steady(Micros.now(clock));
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
        if (steady(raw) < seen) {
            step = new Step(seen - raw, raw);
        }
        return steady(raw);
    }

    private long steady(long raw) {
        Step last = step;
        return last == null ? raw : raw + last.leadAt(raw);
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
        // A late reply does not say when in all that time Redis read its clock.
        if (nowInBackground() - sentAt < Micros.SECOND) {
            redisLead = redisTime - sentAt;
        }
    }

    void reset() {
        latest = UNUSED;
        step = null;
    }
}
