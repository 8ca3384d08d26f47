package dev.sluice.settings;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What the properties say about limits, or about breakers: entries by name, and defaults. All of it is readable. */
public final class Catalog {

    /** One named block of properties. */
    public record Entry(String name, Source source) {}

    private final Map<String, Entry> entries = new TreeMap<>();
    private final Source defaults;

    private Catalog(
            String kind,
            @Nullable Map<String, ? extends Record> named,
            @Nullable Record defaults,
            List<Attribute<?>> attributes) {
        this.defaults = Source.of(defaults, "sluice.defaults." + kind).checked(attributes);
        if (named != null) {
            named.forEach((name, block) -> entries.putIfAbsent(
                    Text.canonical(name),
                    new Entry(
                            name,
                            Source.of(block, "sluice." + kind + "s." + name).checked(attributes))));
        }
    }

    public static Catalog limits(SluiceProperties properties) {
        return new Catalog("limit", properties.limits(), properties.defaults().limit(), LimitAttributes.ALL);
    }

    public static Catalog breakers(SluiceProperties properties) {
        return new Catalog(
                "breaker", properties.breakers(), properties.defaults().breaker(), BreakerAttributes.ALL);
    }

    /** What is declared for a name, between the properties that override it and those that it overrides. */
    public Layers around(String name, List<Source> declared) {
        List<Source> sources = new ArrayList<>();
        Entry entry = entries.get(Text.canonical(name));
        if (entry != null) {
            sources.add(entry.source);
        }
        sources.addAll(declared);
        sources.add(defaults);
        return new Layers(sources);
    }
}
