package dev.sluice.settings;

import java.util.List;
import java.util.Locale;
import java.util.function.Function;

/**
 * One setting of a limit or breaker, by its name in properties.
 *
 * @param reader throws {@link IllegalArgumentException} for text it cannot read
 */
public record Attribute<T>(String name, Function<String, T> reader) {

    // Limits and breakers both have these.
    public static final Attribute<String> NAME = new Attribute<>("name", Text::clean);
    public static final Attribute<String> FALLBACK = new Attribute<>("fallback", Text::clean);
    public static final Attribute<Boolean> ENABLED = new Attribute<>("enabled", Text::flag);
    public static final Attribute<List<String>> ROUTES =
            new Attribute<>("routes", text -> Text.list(text, id -> id.toLowerCase(Locale.ROOT)));
}
