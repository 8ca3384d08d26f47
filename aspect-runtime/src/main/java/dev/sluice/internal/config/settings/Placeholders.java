package dev.sluice.internal.config.settings;

import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.springframework.boot.context.properties.bind.PropertySourcesPlaceholdersResolver;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.core.env.Environment;
import org.springframework.util.StringUtils;

/**
 * Resolves placeholders, and remembers how each text was written. A value may be a secret, such as a bypass token, so
 * the endpoint and errors show the placeholder instead. Both maps are concurrent and never lose a key.
 */
public final class Placeholders implements UnaryOperator<String> {

    static final String HIDDEN = "***";

    /** Sluice's own properties, and the filters of the gateway's routes. */
    private static final Pattern OF_SETTINGS = Pattern.compile("sluice\\..*|spring\\.cloud\\.gateway\\..*filters.*");

    private static final Pattern DEFAULT_VALUE = Pattern.compile("(\\$\\{[^:{}]*):(?:[^{}]|\\{[^{}]*})*+}");
    private static final Pattern WORD = Pattern.compile("\\w{4,}");

    private final Environment environment;
    private final Map<String, String> resolvedByWritten = new ConcurrentHashMap<>();
    private final Map<String, String> writtenByResolved = new ConcurrentHashMap<>();

    Placeholders(Environment environment) {
        this.environment = environment;
        for (ConfigurationPropertySource source : ConfigurationPropertySources.get(environment)) {
            if (source instanceof IterableConfigurationPropertySource names) {
                names.stream()
                        .filter(name -> OF_SETTINGS.matcher(name.toString()).matches())
                        .flatMap(name -> Optional.ofNullable(source.getConfigurationProperty(name)).stream())
                        .forEach(this::remember);
            }
        }
    }

    /** Resolves each text once, so that replanning gives the same value even if the environment has changed. */
    @Override
    public String apply(String written) {
        String resolved = resolvedByWritten.computeIfAbsent(written, environment::resolveRequiredPlaceholders);
        remember(written, resolved);
        return resolved;
    }

    /** The text as written, without its placeholders' default values; empty if this object has not seen the text. */
    Optional<String> written(String resolved) {
        return Optional.ofNullable(writtenByResolved.get(resolved));
    }

    /** Runs a step that reads settings, and hides the values of placeholders in any misconfiguration it throws. */
    public <T> T concealing(Supplier<T> step) {
        try {
            return step.get();
        } catch (MisconfigurationException fault) {
            String message = String.valueOf(fault.getMessage());
            // Longest first, since one text can be part of another.
            List<Map.Entry<String, String>> texts = writtenByResolved.entrySet().stream()
                    .sorted(Comparator.comparingInt(text -> -text.getKey().length()))
                    .toList();
            for (Map.Entry<String, String> text : texts) {
                message = conceal(message, text.getKey(), text.getValue());
            }
            if (message.equals(fault.getMessage())) {
                throw fault;
            }
            throw new MisconfigurationException(message);
        }
    }

    /** Puts the written text back where the message quotes the resolved text, and masks its secret words after that. */
    private static String conceal(String message, String resolved, String written) {
        Pattern quoted = Pattern.compile("(?<=[\",])" + Pattern.quote(resolved) + "(?=[\",])");
        if (resolved.equals(written)
                || resolved.isEmpty()
                || !quoted.matcher(message).find()) {
            return message;
        }
        Set<String> secret = words(resolved);
        secret.removeAll(words(written));
        String[] around = quoted.split(message, 2);
        return around[0]
                + written
                + WORD.matcher(around[1]).replaceAll(word -> secret.contains(word.group()) ? HIDDEN : word.group());
    }

    private static Set<String> words(String text) {
        return WORD.matcher(text).results().map(MatchResult::group).collect(Collectors.toCollection(HashSet::new));
    }

    private void remember(ConfigurationProperty property) {
        String written = property.getValue().toString();
        try {
            String resolved =
                    String.valueOf(new PropertySourcesPlaceholdersResolver(environment).resolvePlaceholders(written));
            remember(written, resolved);
            if (property.getName().toString().matches(".*filters(\\[\\d+])?")) {
                rememberArguments(written, resolved);
            }
        } catch (IllegalArgumentException circular) {
            // The error is reported when the property is bound.
        }
    }

    /** Remembers each argument of a filter in shortcut form, such as {@code RateLimited=5/1m, ip}. */
    private void rememberArguments(String written, String resolved) {
        String[] before = arguments(withoutDefaults(written));
        String[] after = arguments(resolved);
        if (before.length == after.length) {
            IntStream.range(0, before.length).forEach(i -> remember(before[i], after[i]));
        }
    }

    private static String[] arguments(String shortcut) {
        return StringUtils.tokenizeToStringArray(shortcut.substring(shortcut.indexOf('=') + 1), ",");
    }

    /** A value that also appears literally in some setting is no secret, so it keeps mapping to itself. */
    private void remember(String written, String resolved) {
        writtenByResolved.merge(
                resolved, withoutDefaults(written), (earlier, later) -> earlier.equals(resolved) ? earlier : later);
    }

    static String withoutDefaults(String written) {
        return DEFAULT_VALUE.matcher(written).replaceAll("$1}");
    }
}
