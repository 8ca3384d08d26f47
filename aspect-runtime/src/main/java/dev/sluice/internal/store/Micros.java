package dev.sluice.internal.store;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.TimeUnit;

/** Helpers for times in microseconds, a unit fine enough for any rate and still exact in Lua's doubles. */
public final class Micros {

    public static final long SECOND = 1_000_000;
    public static final long DAY = 86_400 * SECOND;

    /** The longest period or refill time. */
    public static final long CENTURY = 36_525 * DAY;

    public static final long FOREVER = Long.MAX_VALUE;

    private Micros() {}

    public static long now(Clock clock) {
        Instant now = clock.instant();
        return now.getEpochSecond() * SECOND + now.getNano() / 1000;
    }

    public static long of(Duration duration) {
        return TimeUnit.MICROSECONDS.convert(duration);
    }

    /** Saturates at 292 years, which is how {@link #FOREVER} appears to applications. */
    public static Duration toDuration(long micros) {
        return micros == 0 ? Duration.ZERO : Duration.ofNanos(TimeUnit.MICROSECONDS.toNanos(micros));
    }

    /** Whole seconds, rounded up. */
    public static long toSeconds(long micros) {
        return -Math.floorDiv(-micros, SECOND);
    }

    /** Formats a time in the largest unit that divides it, such as {@code 90s}. */
    public static String text(long micros) {
        long[] lengths = {DAY, 3600 * SECOND, 60 * SECOND, SECOND, 1000};
        String[] units = {"d", "h", "m", "s", "ms"};
        for (int i = 0; i < lengths.length; i++) {
            if (micros % lengths[i] == 0) {
                return micros / lengths[i] + units[i];
            }
        }
        return micros + "us";
    }
}
