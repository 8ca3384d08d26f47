package dev.sluice.internal.config.plan;

import dev.sluice.internal.config.settings.RuleCatalog;
import dev.sluice.internal.config.settings.SettingLayers;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A limit or breaker in a plan, with the sources of its settings.
 *
 * @param layers the sources of the attributes that all uses share
 * @param uses the sources of the per-use attributes, by entry point
 */
public record NamedRule(String name, SettingLayers layers, Map<String, SettingLayers> uses) {

    static NamedRule of(String name, RuleCatalog catalog, List<RuleUse> uses) {
        Map<String, SettingLayers> byEntryPoint = new LinkedHashMap<>();
        uses.forEach(use -> byEntryPoint.putIfAbsent(
                use.holder().entryPoint.toString(), catalog.layersFor(name, List.of(use.source()))));
        return new NamedRule(
                name, catalog.layersFor(name, uses.stream().map(RuleUse::source).toList()), byEntryPoint);
    }
}
