package dev.sluice.internal.config.settings;

import dev.sluice.internal.config.address.ClientAddressResolver;
import org.springframework.core.env.Environment;

/** A snapshot of the properties, validated as far as is possible without knowing the entry points. */
public record Settings(
        SluiceProperties properties,
        RuleCatalog limits,
        RuleCatalog breakers,
        ClientAddressResolver addresses,
        Placeholders placeholders) {

    public static Settings from(Environment environment) {
        Placeholders placeholders = new Placeholders(environment);
        return placeholders.concealing(() -> read(environment, placeholders));
    }

    private static Settings read(Environment environment, Placeholders placeholders) {
        SluiceProperties properties = StrictBinder.bind(environment);
        SluiceProperties.Http http = properties.http();
        return new Settings(
                properties,
                RuleCatalog.limits(properties),
                RuleCatalog.breakers(properties, Resilience4jProperties.from(environment)),
                new ClientAddressResolver(http.proxies(), http.header(), http.ipv6Bits()),
                placeholders);
    }

    public HeaderStyle headers() {
        return properties.http().headers();
    }
}
