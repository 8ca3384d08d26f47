package dev.sluice.internal.store;

import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/** Windows of whole days or months that begin at midnight in a zone, however long daylight saving makes them. */
public record CalendarWindows(ChronoUnit unit, long length, ZoneId zone, Cycle cycle) {

    /** Counting days from a Monday makes weeks begin on one. */
    private static final LocalDate FIRST_DAY = LocalDate.of(1969, 12, 29);

    /** {@code start} is inclusive, and {@code end} exclusive. */
    public record Window(long start, long end) {}

    /** Null if no calendar is needed: the period is not whole days, or is one day in UTC. */
    static @Nullable CalendarWindows of(Rate rate, ZoneId zone, Cycle cycle) {
        ZoneId normal = zone.normalized();
        if (rate.months() > 0) {
            return new CalendarWindows(ChronoUnit.MONTHS, rate.months(), normal, cycle);
        }
        boolean plain =
                rate.period() % Micros.DAY != 0 || (rate.period() == Micros.DAY && normal.equals(ZoneOffset.UTC));
        return plain ? null : new CalendarWindows(ChronoUnit.DAYS, rate.period() / Micros.DAY, normal, Cycle.CALENDAR);
    }

    public Window around(long time) {
        LocalDate day = LocalDate.ofInstant(Instant.EPOCH.plus(time, ChronoUnit.MICROS), zone);
        Window window = new Window(boundary(day, 0), boundary(day, 1));
        // Where clocks go back across midnight, the old date returns after the new one has begun.
        return time < window.end ? window : new Window(window.end, boundary(day, 2));
    }

    private long boundary(LocalDate day, int windowsLater) {
        LocalDate first = unit == ChronoUnit.MONTHS
                ? cycle.start(day, length, windowsLater)
                : FIRST_DAY.plusDays((unit.between(FIRST_DAY, day) / length + windowsLater) * length);
        return first.atStartOfDay(zone).toEpochSecond() * Micros.SECOND;
    }

    /** Part of the storage name. It leaves out the cycle, so that a key keeps its usage whatever its date. */
    @Override
    public String toString() {
        return length + (unit == ChronoUnit.MONTHS ? "mo@" : "d@") + zone;
    }
}
