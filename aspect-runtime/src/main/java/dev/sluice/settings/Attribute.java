package dev.sluice.settings;

import java.util.function.Function;

/**
 * One setting of a limit or breaker, by its name in properties.
 *
 * @param reader throws {@link IllegalArgumentException} for text it cannot read
 */
public record Attribute<T>(String name, Function<String, T> reader) {}
