package dev.sluice.internal.config.plan;

import dev.sluice.internal.config.settings.RuleCatalog;
import dev.sluice.internal.config.settings.SettingLayers;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * One name in a plan, with where its settings came from.
 *
 * @param layers for the settings that belong to the name
 * @param uses for each place that uses it, the layers of that place's own settings
 */
public record NamedRule(String name, SettingLayers layers, Map<String, SettingLayers> uses) {

    static NamedRule of(String name, RuleCatalog catalog, List<RuleUse> uses) {
        Map<String, SettingLayers> byEntryPoint = new LinkedHashMap<>();
        uses.forEach(use -> byEntryPoint.putIfAbsent(
                use.holder().entryPoint.toString(), catalog.around(name, List.of(use.source()))));
        return new NamedRule(
                name, catalog.around(name, uses.stream().map(RuleUse::source).toList()), byEntryPoint);
    }
}
