package dev.sluice.internal.config.settings;

import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;

/** One setting of a rule, by its property name. The reader throws {@link IllegalArgumentException} for bad text. */
public record Attribute<T>(String name, Function<String, T> reader) {

    // Limits and breakers both have these.
    public static final Attribute<String> NAME = new Attribute<>("name", TextParser::clean);
    public static final Attribute<String> FALLBACK = new Attribute<>("fallback", TextParser::clean);
    public static final Attribute<Boolean> ENABLED = new Attribute<>("enabled", TextParser::flag);
    public static final Attribute<List<String>> ROUTES =
            new Attribute<>("routes", text -> TextParser.list(text, id -> id.toLowerCase(Locale.ROOT)));

    public static final Attribute<List<String>> PATHS = new Attribute<>("paths", PathParser::patterns);
    public static final Attribute<Set<String>> METHODS = new Attribute<>("methods", PathParser::methods);
    public static final Attribute<PathStage> STAGE =
            new Attribute<>("stage", text -> TextParser.choice(text, PathStage.class));
}
