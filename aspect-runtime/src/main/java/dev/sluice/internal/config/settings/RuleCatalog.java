package dev.sluice.internal.config.settings;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.util.PatternMatchUtils;

/** The properties of all limits, or of all breakers: the named blocks and the defaults. Validated when created. */
public final class RuleCatalog {

    private static final Source DISABLED = new Source(Origin.properties("sluice"), Map.of("enabled", "false"));

    public record Entry(String name, Source source, Map<String, Source> tiers) {}

    private final Map<String, Entry> entries = new TreeMap<>();
    private final boolean enabled;
    private final Entry defaults;
    private final Function<String, List<Source>> weakest;

    private RuleCatalog(
            boolean enabled,
            String kind,
            @Nullable Map<String, ? extends Record> named,
            @Nullable Record defaults,
            List<Attribute<?>> attributes,
            Function<String, List<Source>> weakest) {
        this.enabled = enabled;
        this.weakest = weakest;
        this.defaults =
                entry("", defaults, new Origin(Origin.Kind.DEFAULTS, "sluice.defaults." + kind, ""), attributes);
        for (Attribute<?> target : List.of(Attribute.ROUTES, Attribute.PATHS, Attribute.METHODS)) {
            if (this.defaults.source.sets(target)) {
                throw this.defaults.source.fault(
                        target.name(),
                        "only a named one has " + target.name() + "; write sluice." + kind + "s.<name>."
                                + target.name());
            }
        }
        if (named != null) {
            named.forEach((name, block) -> entries.putIfAbsent(
                    TextParser.canonical(name),
                    entry(name, block, Origin.properties("sluice." + kind + "s." + name), attributes)));
        }
    }

    static RuleCatalog limits(SluiceProperties properties) {
        return new RuleCatalog(
                properties.enabled(),
                "limit",
                properties.limits(),
                properties.defaults().limit(),
                LimitProperties.ATTRIBUTES.all(),
                name -> List.of());
    }

    static RuleCatalog breakers(SluiceProperties properties, Resilience4jProperties resilience4j) {
        return new RuleCatalog(
                properties.enabled(),
                "breaker",
                properties.breakers(),
                properties.defaults().breaker(),
                BreakerProperties.ATTRIBUTES.all(),
                resilience4j::sourcesFor);
    }

    private static Entry entry(String name, @Nullable Record block, Origin origin, List<Attribute<?>> attributes) {
        Map<String, Source> tiers = new HashMap<>();
        if (block instanceof LimitProperties limit && limit.tiers() != null) {
            limit.tiers().forEach((tier, numbers) -> tiers.put(tier, Source.of(numbers, origin.of("tiers." + tier))));
        }
        return new Entry(
                name, new Source(origin, Source.of(block, origin.text()).values()).checked(attributes), tiers);
    }

    public Collection<Entry> entries() {
        return entries.values();
    }

    /** Strongest first: sluice.enabled=false, the named block, the declared sources, defaults, then Resilience4j's. */
    public SettingLayers layersFor(String name, List<Source> declared) {
        List<Source> sources = new ArrayList<>(enabled ? List.of() : List.of(DISABLED));
        Entry entry = entries.get(TextParser.canonical(name));
        if (entry != null) {
            sources.add(entry.source);
        }
        sources.addAll(declared);
        sources.add(defaults.source);
        sources.addAll(weakest.apply(name));
        return new SettingLayers(sources);
    }

    /** A limit's own tiers, or else the default ones. */
    public Map<String, Source> tiers(String name) {
        Entry entry = entries.get(TextParser.canonical(name));
        return entry == null || entry.tiers.isEmpty() ? defaults.tiers : entry.tiers;
    }

    /** For each entry whose {@code routes} match the route id, a source that refers to the entry by name. */
    public List<Source> forRoute(String id) {
        String[] none = {};
        return entries.values().stream()
                .filter(entry -> PatternMatchUtils.simpleMatch(
                        entry.source.get(Attribute.ROUTES).orElse(List.of()).toArray(none),
                        id.toLowerCase(Locale.ROOT)))
                .map(entry -> new Source(entry.source.origin(), Map.of("name", entry.name)))
                .toList();
    }
}
