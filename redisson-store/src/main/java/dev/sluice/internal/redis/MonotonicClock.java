package dev.sluice.internal.redis;

import dev.sluice.internal.store.Micros;
import java.time.Clock;
import org.jspecify.annotations.Nullable;

/**
 * This instance's time in microseconds, and its estimate of Redis's. If the system clock is set back, this clock
 * carries on from where it was, since other instances on {@code sluice.redis.clock=client} may not have been set back.
 * After a minute it runs 0.1% slow until the system clock catches up. Only recording such a step takes the lock.
 */
final class MonotonicClock {
    private static final long UNUSED = Long.MIN_VALUE / 2;

    /** A step back of the system clock: how far this clock was then ahead, and the system clock's new time. */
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
        long time = corrected(Micros.now(clock));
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
        if (corrected(raw) < seen) {
            step = new Step(seen - raw, raw);
        }
        return corrected(raw);
    }

    private long corrected(long raw) {
        Step last = step;
        return last == null ? raw : raw + last.leadAt(raw);
    }

    /** Like {@link #now}, but does not start tracking, so a test can still set its clock before its first call. */
    long nowInBackground() {
        return latest == UNUSED ? Micros.now(clock) : now();
    }

    /** Cheaper than {@link #now} but uncorrected, so only good for checking that no time has passed. */
    long millis() {
        return clock.millis();
    }

    long redisNow() {
        return now() + redisLead;
    }

    void recordRedisTime(long redisTime, long sentAt) {
        // A slow reply is too imprecise: Redis may have read its clock at any time since the request was sent.
        if (nowInBackground() - sentAt < Micros.SECOND) {
            redisLead = redisTime - sentAt;
        }
    }

    void reset() {
        latest = UNUSED;
        step = null;
    }
}
