package dev.sluice.internal.config.settings;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.internal.store.Micros;
import dev.sluice.internal.store.Rate;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Parses durations, rates and zones. Ambiguous text, such as 1M, is rejected with an example of a valid form. */
public final class TimeParser {

    private static final Pattern PART = Pattern.compile("\\G ?(\\d+(?:\\.\\d+)?)? ?([a-zA-Z]+)\\.?");
    private static final Pattern RATE =
            Pattern.compile("(?i)(.*?\\d) ?(?:r|req|reqs|requests?|calls?)? ?(?:/| per ) ?(.+)");
    private static final Pattern MONTHS =
            Pattern.compile("(?i)P?(\\d*) ?(?:(y|yr|years?)|mo|months?|(?<=P\\d{1,4})M)\\.?");
    private static final Map<String, Long> UNITS = units(Map.of(
            "ms msec milli millis millisecond milliseconds", 1000L,
            "s sec secs second seconds", Micros.SECOND,
            "m min mins minute minutes", 60 * Micros.SECOND,
            "h hr hrs hour hours", 3600 * Micros.SECOND,
            "d day days", Micros.DAY,
            "w wk week weeks", 7 * Micros.DAY,
            "mo month months", 30 * Micros.DAY,
            "y yr year years", 365 * Micros.DAY));

    private TimeParser() {}

    public static Rate rate(String text) {
        if (text.contains("#")) {
            throw new IllegalArgumentException("put the comment on a line of its own");
        }
        Matcher rate = RATE.matcher(TextParser.clean(text));
        if (!rate.matches()) {
            throw new IllegalArgumentException("write a count and a period, such as 100/1m or 10/s");
        }
        long count;
        try {
            count = TextParser.whole(rate.group(1), 0, Rate.MAX_COUNT);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(
                    "the count must be a whole number from 0 to 10^12; write 1000/1s for a thousand, or 3/2s for "
                            + "one and a half a second",
                    e);
        }
        long period = micros(rate.group(2), true);
        Matcher calendar = MONTHS.matcher(rate.group(2));
        if (!calendar.matches()) {
            return new Rate(count, period);
        }
        int units = calendar.group(1).isEmpty() ? 1 : Integer.parseInt(calendar.group(1));
        return new Rate(count, period, calendar.group(2) != null ? 12 * units : units);
    }

    /** Whether a tier's text is meant as a rate, valid or not, rather than as a name. */
    public static boolean looksLikeRate(String text) {
        return TextParser.clean(text).matches("(?i)[-\\d].*(/| per ).*");
    }

    public static Duration duration(String text) {
        Duration duration = durationOrZero(text);
        if (duration.toMillis() < 1) {
            throw new IllegalArgumentException("write a time of 1ms or more, such as 30s");
        }
        return duration;
    }

    public static Duration durationOrZero(String text) {
        return TextParser.clean(text).equals("0")
                ? Duration.ZERO
                : Micros.toDuration(micros(TextParser.clean(text), false));
    }

    private static long micros(String text, boolean oneIsImplied) {
        // In ISO 8601, M means months before the T and minutes after it.
        String parts = text.matches("(?i)P[\\dT].*")
                ? text.toLowerCase(Locale.ROOT)
                        .substring(1)
                        .replaceFirst("^([^t]*?\\d)m", "$1mo")
                        .replace("t", "")
                : text;
        BigDecimal sum = BigDecimal.ZERO;
        int end = 0;
        for (Matcher part = PART.matcher(parts); part.find(); end = part.end()) {
            if (part.group(2).equals("M")) {
                throw new IllegalArgumentException("M could be minutes or months; write 1m or 1month");
            }
            Long unit = UNITS.get(part.group(2).toLowerCase(Locale.ROOT));
            if (unit == null || (part.group(1) == null && (!oneIsImplied || end > 0))) {
                break;
            }
            sum = sum.add(new BigDecimal(requireNonNullElse(part.group(1), "1")).multiply(BigDecimal.valueOf(unit)));
        }
        if (end == 0 || end < parts.length()) {
            throw new IllegalArgumentException(
                    "write a time with its unit (ms, s, m, h, d), such as " + (oneIsImplied ? "100/1m" : "30s"));
        }
        if (sum.compareTo(BigDecimal.valueOf(Micros.CENTURY)) > 0) {
            throw new IllegalArgumentException("a time can be 100 years at most");
        }
        return sum.longValue();
    }

    private static Map<String, Long> units(Map<String, Long> spellings) {
        Map<String, Long> units = new HashMap<>();
        spellings.forEach((names, length) -> Stream.of(names.split(" ")).forEach(name -> units.put(name, length)));
        return units;
    }

    public static ZoneId zone(String text) {
        String id = TextParser.clean(text).replace(' ', '_');
        try {
            return ZoneId.of(ZoneId.getAvailableZoneIds().stream()
                    .filter(id::equalsIgnoreCase)
                    .findFirst()
                    .orElse(id.toUpperCase(Locale.ROOT)));
        } catch (DateTimeException e) {
            throw new IllegalArgumentException("write a zone such as Europe/Berlin, UTC or +08:00", e);
        }
    }
}
