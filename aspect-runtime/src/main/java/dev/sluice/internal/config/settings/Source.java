package dev.sluice.internal.config.settings;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.RecordComponent;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.StringUtils;

/** The attributes that one annotation, route filter or block of properties sets, as text by attribute name. */
public record Source(Origin origin, Map<String, String> values) {

    public static final Source NONE = new Source(Origin.properties(""), Map.of());

    private static final Pattern QUOTED = Pattern.compile("(\\['[^']*'])|'[^']*'|\"[^\"]*\"");

    public static Source of(MergedAnnotation<?> annotation, String element) {
        Map<String, String> values = new HashMap<>();
        annotation
                .filterDefaultValues()
                .asMap(MergedAnnotation.Adapt.CLASS_TO_STRING)
                .forEach((name, value) -> values.put(TextParser.dashed(name), text(value)));
        String text = "@" + annotation.getType().getSimpleName() + " on " + element;
        return new Source(new Origin(Origin.Kind.ANNOTATION, text, element), values);
    }

    /** A copy with placeholders resolved. An untrusted source keeps its text; see {@link Origin#isTrusted}. */
    public Source resolved(UnaryOperator<String> placeholders) {
        Map<String, String> filled = new HashMap<>(values);
        try {
            filled.replaceAll((name, text) -> origin.isTrusted() ? placeholders.apply(text) : text);
        } catch (IllegalArgumentException e) {
            throw new MisconfigurationException(origin.text(), e.getMessage());
        }
        return new Source(origin, filled);
    }

    public static Source of(@Nullable Record properties, String prefix) {
        Map<String, String> values = new HashMap<>();
        if (properties != null) {
            for (RecordComponent component : properties.getClass().getRecordComponents()) {
                Object value = ReflectionUtils.invokeMethod(component.getAccessor(), properties);
                if (value != null && !(value instanceof Map) && !List.of().equals(value)) {
                    values.put(TextParser.dashed(component.getName()), text(value));
                }
            }
        }
        return new Source(Origin.properties(prefix), values);
    }

    private static String text(Object value) {
        if (value instanceof Collection<?> items) {
            return StringUtils.collectionToCommaDelimitedString(items);
        }
        return value instanceof Object[] items ? StringUtils.arrayToCommaDelimitedString(items) : value.toString();
    }

    public boolean sets(Attribute<?> attribute) {
        return values.containsKey(attribute.name());
    }

    public <T> Optional<T> get(Attribute<T> attribute) {
        return read(attribute.name(), attribute.reader());
    }

    /** Parses an attribute's text. A parse error becomes a misconfiguration that says where the text is written. */
    public <T> Optional<T> read(String attribute, Function<String, T> reader) {
        String text = values.get(attribute);
        if (text != null && text.isBlank()) {
            throw fault(attribute, "it is empty; give it a value or remove it (in YAML, quote what starts with #)");
        }
        try {
            return Optional.ofNullable(text).map(reader);
        } catch (IllegalArgumentException e) {
            throw fault(attribute, e.getMessage());
        }
    }

    /** Parses every attribute now, so that an error is reported even while a stronger source overrides the value. */
    public Source checked(List<? extends Attribute<?>> attributes) {
        attributes.forEach(this::get);
        return this;
    }

    /**
     * An attribute's text for display, with placeholders in place of their values. The gateway resolves a route's
     * placeholders itself; if the original is unknown, all quoted text is masked, except names as in header['X-Id'].
     */
    public String shown(String attribute, Placeholders placeholders) {
        String text = requireNonNull(values.get(attribute));
        return placeholders
                .written(text)
                .orElseGet(() -> origin.isTrusted()
                        ? text
                        : QUOTED.matcher(text)
                                .replaceAll(
                                        quoted -> quoted.group(1) != null ? "$1" : "'" + Placeholders.HIDDEN + "'"));
    }

    public boolean isDefaults() {
        return origin.kind() == Origin.Kind.DEFAULTS;
    }

    public MisconfigurationException fault(String attribute, @Nullable String problem) {
        return new MisconfigurationException(origin.of(attribute) + " is \"" + values.get(attribute) + "\"", problem);
    }
}
