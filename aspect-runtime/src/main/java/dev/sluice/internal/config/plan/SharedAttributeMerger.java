package dev.sluice.internal.config.plan;

import dev.sluice.internal.config.settings.Attribute;
import dev.sluice.internal.config.settings.Origin;
import dev.sluice.internal.config.settings.Source;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Merges the shared attributes of a rule's uses. A use may omit what another sets, but must not contradict it. */
final class SharedAttributeMerger {

    private SharedAttributeMerger() {}

    static Source of(List<RuleUse> uses, List<Attribute<?>> attributes) {
        Map<String, Source> statedBy = new LinkedHashMap<>();
        for (RuleUse use : uses) {
            for (Attribute<?> attribute : attributes) {
                Source other =
                        use.source().sets(attribute) ? statedBy.putIfAbsent(attribute.name(), use.source()) : null;
                if (other != null && !other.get(attribute).equals(use.source().get(attribute))) {
                    throw use.source()
                            .fault(
                                    attribute.name(),
                                    "it shares the name " + use.name() + " with "
                                            + other.origin().text() + ", which says \""
                                            + other.values().get(attribute.name())
                                            + "\"; state it once, or give each its own name");
                }
            }
        }
        Map<String, String> values = new HashMap<>();
        statedBy.forEach(
                (attribute, source) -> values.put(attribute, source.values().get(attribute)));
        Origin origin = statedBy.values().stream()
                .findFirst()
                .orElse(uses.get(0).source())
                .origin();
        return new Source(origin, values);
    }
}
