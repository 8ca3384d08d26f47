package dev.sluice.internal.store;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Formats the values in keys so that equal values get the same text. Usage is stored under that text, so it must stay
 * what {@code toString()} returns, except that arrays show their elements and that sets and maps are sorted.
 */
public final class ValueFormatter {

    private static final ClassValue<Function<Object, String>> WRITERS = new ClassValue<>() {
        @Override
        protected Function<Object, String> computeValue(Class<?> type) {
            return writer(type);
        }
    };

    private static final ClassValue<Boolean> HAS_TEXT = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            return method(type, "toString").getDeclaringClass() != Object.class;
        }
    };

    private ValueFormatter() {}

    /** Whether the class overrides {@code toString()}. */
    public static boolean hasText(Class<?> type) {
        return HAS_TEXT.get(type);
    }

    /** Whether the class overrides {@code toString()} or {@code hashCode()}, so that equal objects have equal text. */
    public static boolean hasTextOrHash(Class<?> type) {
        return hasText(type) || method(type, "hashCode").getDeclaringClass() != Object.class;
    }

    /** Whether the class is a record whose {@code toString()} may be compiler-generated, which makes it final. */
    public static boolean showsComponents(Class<?> type) {
        return type.isRecord() && Modifier.isFinal(method(type, "toString").getModifiers());
    }

    /** The error for a class without {@code toString()}, whose text would differ on every call and so limit nobody. */
    public static String noToStringMessage(Class<?> type) {
        return "A " + type.getName() + " cannot be a key, as it has no toString(); use one of its properties";
    }

    static String of(@Nullable Object value) {
        return value == null ? "null" : WRITERS.get(value.getClass()).apply(value);
    }

    private static Function<Object, String> writer(Class<?> type) {
        if (type.isArray()) {
            return array -> list(IntStream.range(0, Array.getLength(array)).mapToObj(i -> Array.get(array, i)));
        } else if (Set.class.isAssignableFrom(type)) {
            return set -> list(((Set<?>) set).stream().sorted(order((Set<?>) set)));
        } else if (Collection.class.isAssignableFrom(type)) {
            return items -> list(((Collection<?>) items).stream());
        } else if (Map.class.isAssignableFrom(type)) {
            return map -> map((Map<?, ?>) map);
        } else if (Map.Entry.class.isAssignableFrom(type) && type.getName().startsWith("java.")) {
            return entry -> entry((Map.Entry<?, ?>) entry);
        } else if (type == Optional.class) {
            return optional -> ((Optional<?>) optional)
                    .map(value -> "Optional[" + of(value) + "]")
                    .orElse("Optional.empty");
        } else if (!hasTextOrHash(type)) {
            throw new IllegalStateException(noToStringMessage(type));
        }
        List<Field> fields = fields(type);
        if (fields.isEmpty()) {
            return Object::toString;
        }
        return showsComponents(type) ? recordWriter(type, fields) : value -> withoutIdentities(value, fields);
    }

    private static String list(Stream<?> items) {
        return items.map(ValueFormatter::of).collect(Collectors.joining(", ", "[", "]"));
    }

    private static String map(Map<?, ?> map) {
        Comparator<Object> order = order(map.keySet());
        return map.entrySet().stream()
                .sorted((one, other) -> order.compare(one.getKey(), other.getKey()))
                .map(ValueFormatter::entry)
                .collect(Collectors.joining(", ", "{", "}"));
    }

    private static String entry(Map.Entry<?, ?> entry) {
        return of(entry.getKey()) + "=" + of(entry.getValue());
    }

    /** Natural order if the items have one, as in a {@code TreeSet} or an {@code EnumSet}; else the order of text. */
    @SuppressWarnings("unchecked") // They are all of one comparable class.
    private static Comparator<Object> order(Set<?> items) {
        boolean comparable = items.stream().allMatch(Comparable.class::isInstance)
                && items.stream()
                                .map(item -> item instanceof Enum<?> constant
                                        ? constant.getDeclaringClass()
                                        : item.getClass())
                                .distinct()
                                .count()
                        == 1;
        Comparator<Object> natural = (one, other) -> comparable ? ((Comparable<Object>) one).compareTo(other) : 0;
        return natural.thenComparing(ValueFormatter::of);
    }

    private static Function<Object, String> recordWriter(Class<?> type, List<Field> nonPlainFields) {
        String start = type.getSimpleName() + "[";
        List<Field> components = Stream.of(type.getRecordComponents())
                .map(ValueFormatter::field)
                .filter(Field::trySetAccessible)
                .toList();
        return value -> {
            if (!value.toString().startsWith(start + components.get(0).getName() + "=")) {
                // The record has a hand-written final toString().
                return withoutIdentities(value, nonPlainFields);
            }
            StringJoiner text = new StringJoiner(", ", start, "]");
            components.forEach(component -> text.add(component.getName() + "=" + of(read(component, value))));
            return text.toString();
        };
    }

    /** Calls {@code toString()}, and replaces identity text such as {@code [B@1b6d3586} with that field's value. */
    private static String withoutIdentities(Object value, List<Field> fields) {
        String text = value.toString();
        if (text.indexOf('@') >= 0) {
            for (Field field : fields) {
                Object part = read(field, value);
                if (part != null && !hasText(part.getClass()) && text.contains(part.toString())) {
                    text = text.replace(part.toString(), of(part));
                }
            }
        }
        return text;
    }

    /** The readable instance fields whose text might show an identity hash or depend on iteration order. */
    private static List<Field> fields(Class<?> type) {
        List<Field> fields = new ArrayList<>();
        Stream.<Class<?>>iterate(type, Objects::nonNull, Class::getSuperclass)
                .filter(owner -> !owner.getName().startsWith("java."))
                .forEach(owner -> fields.addAll(List.of(owner.getDeclaredFields())));
        fields.removeIf(field ->
                Modifier.isStatic(field.getModifiers()) || isPlain(field.getType()) || !field.trySetAccessible());
        return fields;
    }

    private static boolean isPlain(Class<?> type) {
        return type.isPrimitive()
                || type.isEnum()
                || type == String.class
                || type == Boolean.class
                || type == UUID.class
                || Number.class.isAssignableFrom(type);
    }

    private static Field field(RecordComponent component) {
        try {
            return component.getDeclaringRecord().getDeclaredField(component.getName());
        } catch (NoSuchFieldException e) {
            throw new IllegalStateException(e);
        }
    }

    private static @Nullable Object read(Field field, Object owner) {
        try {
            return field.get(owner);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
        }
    }

    private static Method method(Class<?> type, String name) {
        try {
            return type.getMethod(name);
        } catch (NoSuchMethodException e) {
            throw new IllegalArgumentException(e);
        }
    }
}
