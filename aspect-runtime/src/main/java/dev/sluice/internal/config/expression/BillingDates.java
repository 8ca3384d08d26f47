package dev.sluice.internal.config.expression;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the value of a {@code cycleStart} expression as a date. */
public final class BillingDates {

    private static final Pattern CONSTANT = Pattern.compile("[\"']?(\\d+[-./]\\d+[-./]\\d+[^\"']*)[\"']?|'([^']*)'");

    private BillingDates() {}

    /** The date of an expression that is only a date, in quotes or not. Throws if it is faulty. */
    public static Optional<LocalDate> constant(String expression, ZoneId zone) {
        Matcher date = CONSTANT.matcher(expression.strip());
        return date.matches()
                ? Optional.of(parse(requireNonNullElse(date.group(1), date.group(2)), zone))
                : Optional.empty();
    }

    static boolean isConstant(String expression) {
        return CONSTANT.matcher(expression.strip()).matches();
    }

    /** A moment falls on the date that it has in the limit's zone. */
    static @Nullable LocalDate of(@Nullable Object value, ZoneId zone) {
        if (value instanceof Optional<?> optional) {
            return of(optional.orElse(null), zone);
        } else if (value instanceof TemporalAccessor time && time.isSupported(ChronoField.INSTANT_SECONDS)) {
            return LocalDate.ofInstant(Instant.from(time), zone);
        } else if (value instanceof TemporalAccessor time && time.isSupported(ChronoField.EPOCH_DAY)) {
            return LocalDate.from(time);
        }
        return value == null || value.toString().isBlank()
                ? null
                : parse(value.toString().strip(), zone);
    }

    private static LocalDate parse(String text, ZoneId zone) {
        try {
            DateTimeFormatter format =
                    text.length() <= 10 ? DateTimeFormatter.ISO_LOCAL_DATE : DateTimeFormatter.ISO_DATE_TIME;
            return requireNonNull(of(format.parse(text.replace(' ', 'T')), zone));
        } catch (DateTimeException e) {
            throw new IllegalArgumentException(
                    "a billing date is a LocalDate, an Instant, or text such as 2027-01-31 or 2027-01-31T09:30:00Z", e);
        }
    }
}
