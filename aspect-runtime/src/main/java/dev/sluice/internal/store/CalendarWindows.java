package dev.sluice.internal.store;

import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/** Windows of whole days or months that begin at midnight in a zone, however long daylight saving makes them. */
public record CalendarWindows(ChronoUnit unit, long length, ZoneId zone) {

    /** Counting days from a Monday makes weeks begin on one. */
    private static final LocalDate FIRST_DAY = LocalDate.of(1969, 12, 29);

    private static final LocalDate FIRST_MONTH = LocalDate.of(1970, 1, 1);

    /** {@code start} is inclusive, and {@code end} exclusive. */
    public record Window(long start, long end) {}

    /** Null if no calendar is needed: the period is not whole days, or is one day in UTC. */
    static @Nullable CalendarWindows of(Rate rate, ZoneId zone) {
        ZoneId normal = zone.normalized();
        if (rate.months() > 0) {
            return new CalendarWindows(ChronoUnit.MONTHS, rate.months(), normal);
        }
        boolean plain =
                rate.period() % Micros.DAY != 0 || (rate.period() == Micros.DAY && normal.equals(ZoneOffset.UTC));
        return plain ? null : new CalendarWindows(ChronoUnit.DAYS, rate.period() / Micros.DAY, normal);
    }

    public Window around(long time) {
        LocalDate origin = unit == ChronoUnit.MONTHS ? FIRST_MONTH : FIRST_DAY;
        LocalDate day = LocalDate.ofInstant(Instant.EPOCH.plus(time, ChronoUnit.MICROS), zone);
        LocalDate first = origin.plus(unit.between(origin, day) / length * length, unit);
        Window window = new Window(midnight(first), midnight(first.plus(length, unit)));
        // Where clocks go back across midnight, the old date returns after the new one has begun.
        return time < window.end ? window : new Window(window.end, midnight(first.plus(2 * length, unit)));
    }

    private long midnight(LocalDate day) {
        return day.atStartOfDay(zone).toEpochSecond() * Micros.SECOND;
    }

    @Override
    public String toString() {
        return length + (unit == ChronoUnit.MONTHS ? "mo@" : "d@") + zone;
    }
}
