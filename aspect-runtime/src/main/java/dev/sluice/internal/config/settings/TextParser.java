package dev.sluice.internal.config.settings;

import static java.util.Objects.requireNonNullElse;

import java.math.BigInteger;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.util.StringUtils;

/** Parses plain values. Invalid text throws {@link IllegalArgumentException}, whose message shows a valid form. */
public final class TextParser {

    private static final Pattern SPACE = Pattern.compile("[\\s\\p{Z}\\uFEFF\\u200B]+");
    private static final Pattern QUOTED = Pattern.compile("([\"'])(.*)\\1");
    private static final Pattern WHOLE = Pattern.compile("\\d+(_\\d+)*|[1-9]\\d{0,2}([, ']\\d{3})+");
    private static final Pattern NAME_NOISE = Pattern.compile("[-_ ]");

    private TextParser() {}

    /** Normalises the odd spaces of pasted text, and strips the quotes that a {@code .properties} file keeps. */
    public static String clean(String text) {
        String plain = SPACE.matcher(text).replaceAll(" ").strip();
        Matcher quoted = QUOTED.matcher(plain);
        return quoted.matches() ? quoted.group(2).strip() : plain;
    }

    /** The form in which names are compared: {@code Order-Create} and {@code order_create} give {@code ordercreate}. */
    public static String canonical(String name) {
        return NAME_NOISE.matcher(clean(name)).replaceAll("").toLowerCase(Locale.ROOT);
    }

    /** Turns {@code OrderController} into {@code order-controller}. */
    public static String dashed(String name) {
        return name.replaceAll("(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|_", "-")
                .toLowerCase(Locale.ROOT);
    }

    public static long whole(String text, long min, long max) {
        String digits = clean(text);
        if (WHOLE.matcher(digits).matches()) {
            BigInteger number = new BigInteger(digits.replaceAll("\\D", ""));
            if (number.bitLength() < Long.SIZE && number.longValue() >= min && number.longValue() <= max) {
                return number.longValue();
            }
        }
        throw new IllegalArgumentException("write a whole number from " + min + " to " + max);
    }

    public static int positive(String text) {
        return (int) whole(text, 1, 1_000_000);
    }

    public static boolean isUnlimited(String text) {
        return canonical(text).equals("unlimited");
    }

    public static long bytes(String text) {
        Matcher size =
                Pattern.compile("(?i)(\\d{1,7}(?:\\.\\d{1,2})?) ?([kmg])i?b?").matcher(clean(text));
        double bytes = size.matches()
                ? Double.parseDouble(size.group(1))
                        * (1024L << (10 * "kmg".indexOf(size.group(2).toLowerCase(Locale.ROOT))))
                : 0;
        if (bytes < 1 << 20) {
            throw new IllegalArgumentException("write a size of 1MB or more with its unit, such as 64MB");
        }
        return (long) bytes;
    }

    public static float percentage(String text) {
        String number = clean(text).replaceFirst(" ?%$", "");
        float value = number.matches("\\d{1,3}(\\.\\d{1,2})?") ? Float.parseFloat(number) : 0;
        if (value < 1 || value > 100) {
            throw new IllegalArgumentException("write a percentage from 1 to 100, such as 50");
        }
        return value;
    }

    /** In ascending order, each once. */
    public static List<Integer> wholePercentages(String text) {
        List<String> numbers = list(clean(text).replaceAll(" ?%", " "), number -> number);
        if (numbers.isEmpty() || !numbers.stream().allMatch(number -> number.matches("[1-9]\\d?|100"))) {
            throw new IllegalArgumentException("write whole percentages from 1 to 100, such as 80%, 100%");
        }
        return numbers.stream().map(Integer::valueOf).sorted().distinct().toList();
    }

    public static <E extends Enum<E>> E choice(String text, Class<E> type) {
        List<E> choices = List.of(type.getEnumConstants());
        return choices.stream()
                .filter(choice -> canonical(choice.name()).equals(canonical(text)))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("write one of "
                        + choices.stream().map(choice -> dashed(choice)).collect(Collectors.joining(", "))));
    }

    /** Splits at commas, semicolons, spaces, brackets and quotes. */
    public static <T> List<T> list(String text, Function<String, T> item) {
        return Stream.of(StringUtils.tokenizeToStringArray(clean(text), ",; []\"'"))
                .map(item)
                .toList();
    }

    public static String headerName(String text) {
        if (!clean(text).matches("[\\w-]+")) {
            throw new IllegalArgumentException("write a header's name, such as X-Forwarded-For");
        }
        return clean(text);
    }

    public static boolean flag(String text) {
        return switch (canonical(text)) {
            case "true", "yes", "on", "1" -> true;
            case "false", "no", "off", "0" -> false;
            default -> throw new IllegalArgumentException("write true or false");
        };
    }

    public static BitSet statuses(String text) {
        BitSet statuses = new BitSet();
        list(text.replaceAll(" *- *", "-"), TextParser::statusRange).forEach(range -> range.forEach(statuses::set));
        return statuses;
    }

    private static List<Integer> statusRange(String text) {
        Matcher range = Pattern.compile("([1-5]\\d\\d)(?:-([1-5]\\d\\d))?")
                .matcher(text.replaceFirst("(?i)^(\\d)xx$", "$100-$199"));
        if (!range.matches() || (range.group(2) != null && range.group(2).compareTo(range.group(1)) < 0)) {
            throw new IllegalArgumentException("write statuses such as 429, 500-504, 5xx");
        }
        return IntStream.rangeClosed(
                        Integer.parseInt(range.group(1)),
                        Integer.parseInt(requireNonNullElse(range.group(2), range.group(1))))
                .boxed()
                .toList();
    }

    public static String dashed(Enum<?> constant) {
        return dashed(constant.name());
    }

    /** Replaces control characters, so that a name cannot forge a line in a log. */
    public static String oneLine(String text) {
        return text.replaceAll("[\\p{Cc}\\p{Zl}\\p{Zp}]", "?");
    }
}
