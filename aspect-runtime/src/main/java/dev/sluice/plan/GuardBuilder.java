package dev.sluice.plan;

import static dev.sluice.settings.LimitAttributes.KEY;

import dev.sluice.breaker.BreakerPolicy;
import dev.sluice.breaker.Breakers;
import dev.sluice.expression.Expressions;
import dev.sluice.expression.Scope;
import dev.sluice.pipeline.Guard;
import dev.sluice.pipeline.Limit;
import dev.sluice.pipeline.Protection;
import dev.sluice.settings.Attribute;
import dev.sluice.settings.BreakerAttributes;
import dev.sluice.settings.Layers;
import dev.sluice.settings.MisconfigurationException;
import dev.sluice.settings.Source;
import dev.sluice.store.Quota;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;

/** Reads what belongs to each use on one place: its expressions and fallbacks. */
final class GuardBuilder {

    private final Place place;
    private final Expressions trusted;
    private final Expressions untrusted;
    private final List<Limit> limits = new ArrayList<>();
    private final Map<String, Optional<String>> keys = new HashMap<>();
    private int unnamed;
    private Function<Breakers, @Nullable Protection> protection = breakers -> null;

    GuardBuilder(Place place, ConfigurableBeanFactory beans) {
        this.place = place;
        this.trusted = new Expressions(new Scope(place.parameters(), true), beans, beans.getBeanClassLoader());
        this.untrusted = new Expressions(new Scope(place.parameters(), false), beans, beans.getBeanClassLoader());
    }

    void limit(Use use, Quota quota, Layers layers) {
        Optional<String> earlier = keys.putIfAbsent(use.id(), layers.get(KEY));
        if (earlier == null) {
            String label = use.named()
                    ? URLEncoder.encode(use.name(), StandardCharsets.UTF_8)
                    : Naming.numbered("default", unnamed++);
            limits.add(new Limit(
                    use.name(),
                    label,
                    quota,
                    expression(layers, KEY, Expressions::key).orElse(call -> "")));
        } else if (!earlier.equals(layers.get(KEY))) {
            throw new MisconfigurationException(
                    place.toString(),
                    "it has the limit " + use.name() + " twice, with different keys; give each its own name");
        }
    }

    void breaker(String name, BreakerPolicy policy, Layers layers) {
        String fallback = read(layers, BreakerAttributes.FALLBACK, (source, text) -> place.checkFallback(text))
                .orElse(null);
        protection = breakers -> new Protection(breakers.get(name, policy), fallback);
    }

    Guard build(Breakers breakers) {
        return new Guard(List.copyOf(limits), protection.apply(breakers), trusted.readsUser() || untrusted.readsUser());
    }

    private <T> Optional<T> expression(
            Layers layers, Attribute<String> attribute, BiFunction<Expressions, String, T> parser) {
        return read(layers, attribute, (source, text) -> parser.apply(source.trusted() ? trusted : untrusted, text));
    }

    /** A property can be right for one place and wrong for another, so a complaint about one names the place. */
    private <V, T> Optional<T> read(Layers layers, Attribute<V> attribute, BiFunction<Source, V, T> reader) {
        return layers.sourceOf(attribute).map(source -> {
            try {
                return reader.apply(source, source.get(attribute).orElseThrow());
            } catch (IllegalArgumentException e) {
                String where = source.place().contains(place.toString()) ? "" : "on " + place + ", ";
                throw source.fault(attribute.name(), where + e.getMessage());
            }
        });
    }
}
