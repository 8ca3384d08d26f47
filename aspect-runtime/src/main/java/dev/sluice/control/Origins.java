package dev.sluice.control;

import dev.sluice.breaker.BreakerPolicy;
import dev.sluice.plan.PlannedLimit;
import dev.sluice.plan.Rule;
import dev.sluice.settings.Attribute;
import dev.sluice.settings.BreakerAttributes;
import dev.sluice.settings.Layers;
import dev.sluice.settings.LimitAttributes;
import dev.sluice.settings.Placeholders;
import dev.sluice.store.Micros;
import dev.sluice.store.Quota;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The settings that are in effect, each with the source that won. */
final class Origins {

    public record Setting(String value, String source) {}

    /** Unlike numbers and choices, these can hold a secret. */
    private static final List<Attribute<?>> FREE_TEXT = List.of(
            LimitAttributes.KEY,
            LimitAttributes.COST,
            LimitAttributes.CONDITION,
            LimitAttributes.TIER,
            LimitAttributes.REFUND_IF,
            LimitAttributes.FALLBACK);

    private final Map<String, Setting> settings = new LinkedHashMap<>();

    private Origins() {}

    static Map<String, Setting> ofLimit(PlannedLimit limit) {
        Layers layers = limit.rule().layers();
        Quota quota = limit.tiers().plain();
        Origins all = new Origins()
                .effective(layers, LimitAttributes.RATE, quota.rate())
                .effective(layers, LimitAttributes.ALGO, Lines.word(quota.algorithm()))
                .effective(
                        layers,
                        LimitAttributes.ON_STORE_FAILURE,
                        Lines.word(quota.extras().onStoreFailure()))
                .stated(layers, List.of(LimitAttributes.BLOCK_FOR, LimitAttributes.ENABLED, LimitAttributes.SHADOW));
        if (quota.isBucket()) {
            all.effective(layers.downTo(List.of(LimitAttributes.RATE)), LimitAttributes.BURST, quota.capacity());
        }
        all.stated(layers, quota.warmUp() > 0 ? List.of(LimitAttributes.WARM_UP) : List.of());
        all.stated(layers, quota.calendar() != null ? List.of(LimitAttributes.ZONE) : List.of());
        new TreeMap<>(limit.tierSources())
                .forEach((tier, source) -> source.values()
                        .forEach((name, value) -> all.settings.put(
                                "tiers." + tier + "." + name, new Setting(value, source.placeOf(name)))));
        return all.settings;
    }

    static Map<String, Setting> ofBreaker(Rule rule, BreakerPolicy policy) {
        Layers layers = rule.layers();
        Layers tripping = layers.downTo(BreakerAttributes.TRIPPING);
        Origins all = new Origins();
        if (tripping.sourceOf(BreakerAttributes.CONSECUTIVE_FAILURES).isPresent()) {
            all.stated(tripping, List.of(BreakerAttributes.CONSECUTIVE_FAILURES))
                    .effective(tripping, BreakerAttributes.HALF_OPEN_CALLS, policy.halfOpenCalls());
        } else {
            BreakerPolicy.Window window = policy.window();
            all.effective(tripping, BreakerAttributes.FAILURE_RATE, policy.failureRate())
                    .effective(tripping, BreakerAttributes.WINDOW, window.size() + (window.seconds() ? "s" : " calls"))
                    .effective(tripping, BreakerAttributes.MINIMUM_CALLS, policy.minimumCalls())
                    .effective(layers, BreakerAttributes.HALF_OPEN_CALLS, policy.halfOpenCalls());
        }
        all.effective(layers, BreakerAttributes.OPEN_FOR, Micros.text(Micros.of(policy.openFor())))
                .stated(
                        layers,
                        List.of(
                                BreakerAttributes.SLOW_CALL,
                                BreakerAttributes.MAX_CONCURRENT,
                                BreakerAttributes.ADAPTIVE,
                                BreakerAttributes.SHARED));
        if (!policy.slowCall().equals(BreakerPolicy.NEVER_SLOW)) {
            all.effective(layers, BreakerAttributes.SLOW_CALL_RATE, policy.slowCallRate());
        }
        if (policy.quorum() > 0) {
            all.effective(layers, BreakerAttributes.QUORUM, policy.quorum());
        }
        return all.settings;
    }

    /** For each place that uses the name, those that belong to the use. */
    static Map<String, Map<String, Setting>> ofUses(
            Rule rule, List<Attribute<?>> all, List<Attribute<?>> ofName, Placeholders placeholders) {
        List<Attribute<?>> ofUse = all.stream()
                .filter(attribute -> !ofName.contains(attribute) && !attribute.equals(LimitAttributes.NAME))
                .toList();
        Map<String, Map<String, Setting>> uses = new LinkedHashMap<>();
        rule.uses()
                .forEach((place, layers) ->
                        uses.put(place, new Origins().stated(layers, ofUse).concealed(layers, placeholders).settings));
        return uses;
    }

    private Origins concealed(Layers layers, Placeholders placeholders) {
        for (Attribute<?> attribute : FREE_TEXT) {
            layers.sourceOf(attribute)
                    .ifPresent(winner -> effective(layers, attribute, winner.shown(attribute.name(), placeholders)));
        }
        return this;
    }

    private Origins effective(Layers layers, Attribute<?> attribute, Object value) {
        String source = layers.sourceOf(attribute)
                .map(winner -> winner.placeOf(attribute.name()))
                .orElse("built in");
        settings.put(attribute.name(), new Setting(value.toString(), source));
        return this;
    }

    private Origins stated(Layers layers, List<? extends Attribute<?>> attributes) {
        for (Attribute<?> attribute : attributes) {
            layers.sourceOf(attribute)
                    .map(winner -> winner.values().get(attribute.name()))
                    .ifPresent(text -> effective(layers, attribute, text));
        }
        return this;
    }
}
