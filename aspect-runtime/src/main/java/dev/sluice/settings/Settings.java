package dev.sluice.settings;

import dev.sluice.http.ClientAddresses;
import dev.sluice.http.HeaderStyle;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import org.springframework.core.env.Environment;

/**
 * The properties at one moment, read and checked as far as they can be without knowing what uses them.
 *
 * @param placeholders gives each text the value that it first had, whatever happens to the environment afterwards
 */
public record Settings(
        SluiceProperties properties,
        Catalog limits,
        Catalog breakers,
        ClientAddresses addresses,
        UnaryOperator<String> placeholders) {

    public static Settings from(Environment environment) {
        SluiceProperties properties = StrictBinding.bind(environment);
        SluiceProperties.Http http = properties.http();
        Map<String, String> resolved = new ConcurrentHashMap<>();
        return new Settings(
                properties,
                Catalog.limits(properties),
                Catalog.breakers(properties, Resilience4jProperties.from(environment)),
                new ClientAddresses(http.proxies(), http.header(), http.ipv6Bits()),
                text -> resolved.computeIfAbsent(text, environment::resolveRequiredPlaceholders));
    }

    public HeaderStyle headers() {
        return properties.http().headers();
    }
}
