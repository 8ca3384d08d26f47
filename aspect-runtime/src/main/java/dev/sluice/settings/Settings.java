package dev.sluice.settings;

import dev.sluice.http.ClientAddresses;
import dev.sluice.http.HeaderStyle;
import org.springframework.core.env.Environment;

/**
 * The properties at one moment, read and checked as far as they can be without knowing what uses them.
 */
public record Settings(
        SluiceProperties properties,
        Catalog limits,
        Catalog breakers,
        ClientAddresses addresses,
        Placeholders placeholders) {

    public static Settings from(Environment environment) {
        Placeholders placeholders = new Placeholders(environment);
        return placeholders.concealing(() -> read(environment, placeholders));
    }

    private static Settings read(Environment environment, Placeholders placeholders) {
        SluiceProperties properties = StrictBinding.bind(environment);
        SluiceProperties.Http http = properties.http();
        return new Settings(
                properties,
                Catalog.limits(properties),
                Catalog.breakers(properties, Resilience4jProperties.from(environment)),
                new ClientAddresses(http.proxies(), http.header(), http.ipv6Bits()),
                placeholders);
    }

    public HeaderStyle headers() {
        return properties.http().headers();
    }
}
