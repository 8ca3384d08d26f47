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

/**
 * The settings written in one place: an annotation, a route's filter, or a block of properties.
 *
 * @param values the text of each attribute that it sets
 */
public record Source(Origin origin, Map<String, String> values) {

    public static final Source NONE = new Source(Origin.properties(""), Map.of());

    private static final Pattern QUOTED = Pattern.compile("(\\['[^']*'])|'[^']*'|\"[^\"]*\"");

    /** The attributes that an annotation sets, as written. */
    public static Source of(MergedAnnotation<?> annotation, String element) {
        Map<String, String> values = new HashMap<>();
        annotation
                .filterDefaultValues()
                .asMap(MergedAnnotation.Adapt.CLASS_TO_STRING)
                .forEach((name, value) -> values.put(TextParser.dashed(name), text(value)));
        String text = "@" + annotation.getType().getSimpleName() + " on " + element;
        return new Source(new Origin(Origin.Kind.ANNOTATION, text, element), values);
    }

    /** With its placeholders filled in, unless it can have arrived over HTTP. */
    public Source resolved(UnaryOperator<String> placeholders) {
        Map<String, String> filled = new HashMap<>(values);
        try {
            filled.replaceAll((name, text) -> origin.isTrusted() ? placeholders.apply(text) : text);
        } catch (IllegalArgumentException e) {
            throw new MisconfigurationException(origin.text(), e.getMessage());
        }
        return new Source(origin, filled);
    }

    /** The components that are set in a record of properties. */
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

    /** Reads an attribute's text, and turns the reader's complaint into one that names the place. */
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

    /** Reads every attribute now, so that a fault shows even while a stronger source hides it. */
    public Source checked(List<? extends Attribute<?>> attributes) {
        attributes.forEach(this::get);
        return this;
    }

    /**
     * The text of an attribute that it sets, for readers who must not see what its placeholders stand for. The gateway
     * fills in a route definition's, so where those cannot be traced, all quoted text but names in brackets is hidden.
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
