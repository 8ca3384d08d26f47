package dev.sluice.internal.ops;

import dev.sluice.internal.config.plan.NamedRule;
import dev.sluice.internal.config.plan.PlannedLimit;
import dev.sluice.internal.config.settings.Attribute;
import dev.sluice.internal.config.settings.Attributes;
import dev.sluice.internal.config.settings.BreakerProperties;
import dev.sluice.internal.config.settings.LimitProperties;
import dev.sluice.internal.config.settings.Placeholders;
import dev.sluice.internal.config.settings.SettingLayers;
import dev.sluice.internal.config.settings.TextParser;
import dev.sluice.internal.engine.breaker.BreakerSettings;
import dev.sluice.internal.store.Micros;
import dev.sluice.internal.store.Quota;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Lists a rule's effective settings for the status report, each with the source that it came from. */
final class EffectiveSettings {

    public record Setting(String value, String source) {}

    private final Map<String, Setting> settings = new LinkedHashMap<>();

    private EffectiveSettings() {}

    static Map<String, Setting> ofLimit(PlannedLimit limit) {
        SettingLayers layers = limit.rule().layers();
        Quota quota = limit.tiers().plain();
        EffectiveSettings all = new EffectiveSettings()
                .effective(layers, LimitProperties.RATE, quota.rate())
                .effective(layers, LimitProperties.ALGO, TextParser.dashed(quota.algorithm()))
                .effective(
                        layers,
                        LimitProperties.ON_STORE_FAILURE,
                        TextParser.dashed(quota.options().onStoreFailure()))
                .stated(layers, LimitProperties.ATTRIBUTES.shared())
                .stated(layers, List.of(Attribute.ENABLED, LimitProperties.SHADOW))
                .effective(layers.downTo(List.of(LimitProperties.RATE)), LimitProperties.BURST, quota.capacity())
                .onlyIf(quota.hasRate(), LimitProperties.RATE)
                .onlyIf(quota.hasRate(), LimitProperties.ALGO)
                .onlyIf(quota.isBucket(), LimitProperties.BURST)
                .onlyIf(quota.warmUp() > 0, LimitProperties.WARM_UP)
                .onlyIf(quota.calendar() != null, LimitProperties.ZONE);
        new TreeMap<>(limit.tierSources())
                .forEach((tier, source) -> source.values()
                        .forEach((name, value) -> all.settings.put(
                                "tiers." + tier + "." + name,
                                new Setting(value, source.origin().of(name)))));
        return all.settings;
    }

    static Map<String, Setting> ofBreaker(NamedRule rule, BreakerSettings breaker) {
        SettingLayers layers = rule.layers();
        SettingLayers tripping = layers.downTo(BreakerProperties.TRIPPING);
        EffectiveSettings all = new EffectiveSettings();
        if (tripping.sourceOf(BreakerProperties.CONSECUTIVE_FAILURES).isPresent()) {
            all.stated(tripping, List.of(BreakerProperties.CONSECUTIVE_FAILURES))
                    .effective(tripping, BreakerProperties.HALF_OPEN_CALLS, breaker.halfOpenCalls());
        } else {
            BreakerSettings.Window window = breaker.window();
            all.effective(tripping, BreakerProperties.FAILURE_RATE, breaker.failureRate())
                    .effective(tripping, BreakerProperties.WINDOW, window.size() + (window.seconds() ? "s" : " calls"))
                    .effective(tripping, BreakerProperties.MINIMUM_CALLS, breaker.minimumCalls())
                    .effective(layers, BreakerProperties.HALF_OPEN_CALLS, breaker.halfOpenCalls());
        }
        List<Attribute<?>> others = new ArrayList<>(BreakerProperties.ATTRIBUTES.shared());
        others.removeAll(BreakerProperties.TRIPPING);
        return all.effective(layers, BreakerProperties.OPEN_FOR, Micros.text(Micros.of(breaker.openFor())))
                .stated(layers, others)
                .effective(layers, BreakerProperties.SLOW_CALL_RATE, breaker.slowCallRate())
                .onlyIf(!breaker.slowCall().equals(BreakerSettings.NEVER_SLOW), BreakerProperties.SLOW_CALL_RATE)
                .effective(layers, BreakerProperties.QUORUM, breaker.quorum())
                .onlyIf(breaker.quorum() > 0, BreakerProperties.QUORUM)
                .settings;
    }

    /** The per-use settings, by entry point. */
    static Map<String, Map<String, Setting>> ofUses(NamedRule rule, Attributes attributes, Placeholders placeholders) {
        Map<String, Map<String, Setting>> uses = new LinkedHashMap<>();
        rule.uses()
                .forEach((entryPoint, layers) -> uses.put(
                        entryPoint,
                        new EffectiveSettings()
                                .stated(layers, attributes.perUse())
                                .concealed(layers, attributes, placeholders)
                                .settings));
        return uses;
    }

    /** Hides the values of placeholders in expressions and fallbacks, since free text can hold a secret. */
    private EffectiveSettings concealed(SettingLayers layers, Attributes attributes, Placeholders placeholders) {
        for (Attribute<?> attribute : Stream.concat(attributes.expressions().stream(), Stream.of(Attribute.FALLBACK))
                .toList()) {
            layers.sourceOf(attribute)
                    .ifPresent(winner -> effective(layers, attribute, winner.shown(attribute.name(), placeholders)));
        }
        return this;
    }

    private EffectiveSettings effective(SettingLayers layers, Attribute<?> attribute, Object value) {
        String source = layers.sourceOf(attribute)
                .map(winner -> winner.origin().of(attribute.name()))
                .orElse("built in");
        settings.put(attribute.name(), new Setting(value.toString(), source));
        return this;
    }

    private EffectiveSettings stated(SettingLayers layers, List<? extends Attribute<?>> attributes) {
        for (Attribute<?> attribute : attributes) {
            layers.sourceOf(attribute)
                    .filter(winner -> !settings.containsKey(attribute.name()))
                    .map(winner -> winner.values().get(attribute.name()))
                    .ifPresent(text -> effective(layers, attribute, text));
        }
        return this;
    }

    private EffectiveSettings onlyIf(boolean applies, Attribute<?> attribute) {
        if (!applies) {
            settings.remove(attribute.name());
        }
        return this;
    }
}
