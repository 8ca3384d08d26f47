package dev.sluice.internal.config.settings;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.BindContext;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.core.convert.ConversionFailedException;
import org.springframework.core.convert.ConverterNotFoundException;
import org.springframework.core.env.Environment;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/** Binds the properties under {@code sluice}, and rejects unknown ones. */
final class StrictBinder implements BindHandler {

    private static final ConfigurationPropertyName SLUICE = ConfigurationPropertyName.of("sluice");

    /** Only these environment variables are checked: Kubernetes adds SLUICE_* ones for a service named sluice. */
    private static final Pattern CHECKED_VARIABLES = Pattern.compile("sluice\\.(limits|breakers|defaults)\\..*");

    private final Set<String> bound = new HashSet<>();

    static SluiceProperties bind(Environment environment) {
        StrictBinder binding = new StrictBinder();
        SluiceProperties properties =
                Binder.get(environment).bindOrCreate(SLUICE, Bindable.of(SluiceProperties.class), binding);
        for (ConfigurationPropertySource source : ConfigurationPropertySources.get(environment)) {
            if (source instanceof IterableConfigurationPropertySource names) {
                names.stream().filter(SLUICE::isAncestorOf).forEach(name -> binding.check(name, source));
            }
        }
        return properties;
    }

    @Override
    public Object onSuccess(ConfigurationPropertyName name, Bindable<?> target, BindContext context, Object result) {
        bound.add(letters(name));
        return result;
    }

    /** Explains a value where a block belongs, as in {@code sluice.limits.orders=5/1m}, and hides secret values. */
    @Override
    public Object onFailure(ConfigurationPropertyName name, Bindable<?> target, BindContext context, Exception error)
            throws Exception {
        if (error instanceof ConverterNotFoundException
                && target.getType().toClass().isRecord()) {
            throw new MisconfigurationException(
                    name.toString(), "it takes no value of its own; " + advice(SluiceProperties.class, name, 1, false));
        }
        ConfigurationProperty property = context.getConfigurationProperty();
        if (error instanceof ConversionFailedException
                && property != null
                && property.getValue().toString().contains("${")) {
            // The cause is dropped, since its message contains the placeholder's value.
            throw new MisconfigurationException(
                    name + " is \""
                            + Placeholders.withoutDefaults(property.getValue().toString()) + "\"",
                    "its value is no " + target.getType().toClass().getSimpleName());
        }
        throw error;
    }

    private void check(ConfigurationPropertyName name, ConfigurationPropertySource source) {
        boolean variable = source.getUnderlyingSource() instanceof SystemEnvironmentPropertySource;
        if (bound.contains(letters(name))
                || (variable && !CHECKED_VARIABLES.matcher(name.toString()).matches())) {
            return;
        }
        ConfigurationProperty property = requireNonNull(source.getConfigurationProperty(name));
        String advice = advice(
                SluiceProperties.class, name, 1, property.getValue().toString().isBlank());
        if (advice != null) {
            throw new MisconfigurationException(
                    name + " (" + property.getOrigin() + ")",
                    "there is no such property; " + advice
                            + (variable
                                    ? ". In a variable, leave the dashes out of a name, as in SLUICE_LIMITS_ORDERCREATE_RATE"
                                    : ""));
        }
    }

    /** Says what is valid at the first wrong element of the name. Null if nothing is wrong, as with an empty block. */
    private static @Nullable String advice(Type type, ConfigurationPropertyName name, int depth, boolean blank) {
        boolean ended = depth == name.getNumberOfElements();
        if (type instanceof ParameterizedType map && map.getRawType() == Map.class) {
            return ended
                    ? (blank ? null : "it holds blocks by name")
                    : advice(map.getActualTypeArguments()[1], name, depth + 1, blank);
        }
        if (!(type instanceof Class<?> block && block.isRecord())) {
            return ended
                    ? null
                    : name.chop(depth) + " takes text; in YAML, quote a value that has braces, as in \"{user, route}\"";
        }
        for (RecordComponent component : block.getRecordComponents()) {
            if (!ended
                    && TextParser.canonical(component.getName())
                            .equals(name.getElement(depth, ConfigurationPropertyName.Form.UNIFORM))) {
                return advice(component.getGenericType(), name, depth + 1, blank);
            }
        }
        return ended && blank
                ? null
                : name.chop(depth) + " has "
                        + Stream.of(block.getRecordComponents())
                                .map(known -> TextParser.dashed(known.getName()))
                                .collect(Collectors.joining(", "));
    }

    /** Drops separators, since an environment variable cannot tell a dash from a dot, and a trailing list index. */
    private static String letters(ConfigurationPropertyName name) {
        return name.toString()
                .replaceAll("\\[\\d+]$", "")
                .toLowerCase(Locale.ROOT)
                .replaceAll("[^\\p{L}\\p{N}]", "");
    }
}
