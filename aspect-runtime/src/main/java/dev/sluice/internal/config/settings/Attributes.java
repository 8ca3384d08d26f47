package dev.sluice.internal.config.settings;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** All attributes of limits, or of breakers. Each one declared here is validated, merged and shown to operators. */
public final class Attributes {

    private final List<Attribute<?>> shared = new ArrayList<>();
    private final List<Attribute<?>> perUse = new ArrayList<>();
    private final List<Attribute<String>> expressions = new ArrayList<>();

    /** Declares an attribute on which all uses of a rule must agree. */
    <T> Attribute<T> shared(String name, Function<String, T> reader) {
        return add(shared, new Attribute<>(name, reader));
    }

    /** Declares an attribute that may differ between the uses of a rule. */
    <T> Attribute<T> perUse(String name, Function<String, T> reader) {
        return add(perUse, new Attribute<>(name, reader));
    }

    Attribute<String> expression(String name) {
        return add(expressions, perUse(name, String::strip));
    }

    public List<Attribute<?>> shared() {
        return List.copyOf(shared);
    }

    public List<Attribute<?>> perUse() {
        return Stream.concat(
                        perUse.stream(),
                        Stream.of(
                                Attribute.FALLBACK,
                                Attribute.ENABLED,
                                Attribute.ROUTES,
                                Attribute.PATHS,
                                Attribute.METHODS,
                                Attribute.STAGE))
                .toList();
    }

    public List<Attribute<String>> expressions() {
        return List.copyOf(expressions);
    }

    public List<Attribute<?>> all() {
        return Stream.of(shared, List.of(Attribute.NAME), perUse())
                .<Attribute<?>>flatMap(List::stream)
                .toList();
    }

    private static <T> Attribute<T> add(List<? super Attribute<T>> list, Attribute<T> attribute) {
        list.add(attribute);
        return attribute;
    }
}
