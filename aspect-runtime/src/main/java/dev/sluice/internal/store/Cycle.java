package dev.sluice.internal.store;

import java.time.LocalDate;
import java.time.YearMonth;
import java.time.temporal.ChronoUnit;

/**
 * Where a customer's windows of months begin.
 *
 * @param month a month in which one begins, counted from January 1970
 * @param day the day of the month, which a shorter month replaces by its last
 */
public record Cycle(long month, int day) {

    /** The calendar's own months and years. */
    public static final Cycle CALENDAR = new Cycle(0, 0);

    /** For a limit with {@code cycleStart}, when a call has no date. It keeps the window that the key already has. */
    public static final Cycle UNKNOWN = new Cycle(1, 0);

    private static final YearMonth EPOCH = YearMonth.of(1970, 1);

    /** All dates that give the same windows of this many months give equal cycles. */
    static Cycle of(LocalDate date, int months) {
        return new Cycle(Math.floorMod(EPOCH.until(date, ChronoUnit.MONTHS), months), date.getDayOfMonth());
    }

    public boolean isDated() {
        return day > 0;
    }

    /** The first day of the window of this many months that contains the date, or of a later or earlier window. */
    LocalDate start(LocalDate date, long months, int windowsLater) {
        long first = isDated() ? month : 0;
        long window = Math.floorDiv(EPOCH.until(date, ChronoUnit.MONTHS) - first, months);
        window -= date.isBefore(dayIn(first + window * months)) ? 1 : 0;
        return dayIn(first + (window + windowsLater) * months);
    }

    private LocalDate dayIn(long monthsSinceEpoch) {
        YearMonth inMonth = EPOCH.plusMonths(monthsSinceEpoch);
        return inMonth.atDay(Math.max(1, Math.min(day, inMonth.lengthOfMonth())));
    }
}
