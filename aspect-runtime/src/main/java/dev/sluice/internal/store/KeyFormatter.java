package dev.sluice.internal.store;

import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.security.Principal;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Turns values into keys. Null stands for a missing key throughout. */
public final class KeyFormatter {

    /** A string literal in a key expression. A blank one, as in {@code user + ' ' + ip}, is not a missing key. */
    public record Literal(String text) {}

    private KeyFormatter() {}

    public static @Nullable String of(@Nullable Object value) {
        if (value == null) {
            return null;
        } else if (value instanceof String text) {
            return text.isBlank() ? null : text;
        } else if (value instanceof Literal literal) {
            return literal.text;
        } else if (value instanceof Optional<?> optional) {
            return of(optional.orElse(null));
        } else if (value instanceof Principal principal) {
            return of(principal.getName());
        } else if (value instanceof List<?> parts) {
            return composite(parts, part -> part);
        } else if (value.getClass().isArray()) {
            return composite(IntStream.range(0, Array.getLength(value)).boxed().toList(), i -> Array.get(value, i));
        } else if (!ValueFormatter.hasText(value.getClass())) {
            throw new IllegalStateException(ValueFormatter.noToStringMessage(value.getClass()));
        }
        return of(ValueFormatter.of(value));
    }

    /** Joins with commas, escaped so that different parts never give the same key. */
    public static <T> @Nullable String composite(List<T> parts, Function<T, @Nullable Object> value) {
        StringJoiner key = new StringJoiner(",");
        for (T part : parts) {
            String text = of(value.apply(part));
            if (text == null) {
                return null;
            }
            key.add(text.replace("\\", "\\\\").replace(",", "\\,"));
        }
        return parts.isEmpty() ? null : key.toString();
    }

    public static @Nullable Object plus(@Nullable Object left, @Nullable Object right) {
        if (left instanceof Number && right instanceof Number) {
            return new BigDecimal(left.toString()).add(new BigDecimal(right.toString()));
        }
        String first = of(left);
        String second = of(right);
        return first == null || second == null ? null : first + second;
    }
}
