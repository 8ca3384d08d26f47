package dev.sluice.plan;

import dev.sluice.settings.Catalog;
import dev.sluice.settings.Layers;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * One name in a plan, with where its settings came from.
 *
 * @param layers for the settings that belong to the name
 * @param uses for each place that uses it, the layers of that place's own settings
 */
public record Rule(String name, Layers layers, Map<String, Layers> uses) {

    static Rule of(String name, Catalog catalog, List<Use> uses) {
        Map<String, Layers> byPlace = new LinkedHashMap<>();
        uses.forEach(
                use -> byPlace.putIfAbsent(use.site().place.toString(), catalog.around(name, List.of(use.source()))));
        return new Rule(
                name, catalog.around(name, uses.stream().map(Use::source).toList()), byPlace);
    }
}
