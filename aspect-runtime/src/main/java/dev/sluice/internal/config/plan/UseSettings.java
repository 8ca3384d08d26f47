package dev.sluice.internal.config.plan;

import dev.sluice.internal.config.settings.Attribute;
import dev.sluice.internal.config.settings.SettingLayers;
import dev.sluice.internal.config.settings.Source;
import java.util.Optional;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** The settings of one rule on one entry point. */
record UseSettings(EntryPoint entryPoint, SettingLayers layers) {

    /** Adds the entry point to the reader's error, since a property can suit one entry point and not another. */
    <V, T> Optional<T> read(Attribute<V> attribute, BiFunction<Source, V, T> reader) {
        return layers.sourceOf(attribute).map(source -> {
            try {
                return reader.apply(source, source.get(attribute).orElseThrow());
            } catch (IllegalArgumentException e) {
                String where = source.origin().element().equals(entryPoint.toString()) ? "" : "on " + entryPoint + ", ";
                throw source.fault(attribute.name(), where + e.getMessage());
            }
        });
    }

    @Nullable
    String fallback(FallbackCauses causes) {
        if (!entryPoint.takesDefaultFallback()
                && layers.sourceOf(Attribute.FALLBACK)
                        .filter(Source::isDefaults)
                        .isPresent()) {
            return null;
        }
        return read(Attribute.FALLBACK, (source, text) -> entryPoint.checkFallback(text, causes))
                .orElse(null);
    }
}
