package dev.sluice.internal.config.settings;

import java.util.List;
import java.util.Optional;

/** The sources of one limit's or breaker's settings, strongest first. */
public record SettingLayers(List<Source> sources) {

    public <T> Optional<T> get(Attribute<T> attribute) {
        return sourceOf(attribute).flatMap(source -> source.get(attribute));
    }

    /** The strongest source that sets the attribute. */
    public Optional<Source> sourceOf(Attribute<?> attribute) {
        return sources.stream().filter(source -> source.sets(attribute)).findFirst();
    }

    /** These layers, down to and including the strongest that sets any of the attributes. */
    public SettingLayers downTo(List<? extends Attribute<?>> attributes) {
        for (int i = 0; i < sources.size(); i++) {
            if (attributes.stream().anyMatch(sources.get(i)::sets)) {
                return new SettingLayers(sources.subList(0, i + 1));
            }
        }
        return this;
    }
}
