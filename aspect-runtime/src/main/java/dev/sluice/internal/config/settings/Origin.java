package dev.sluice.internal.config.settings;

/**
 * Where a {@link Source} is written.
 *
 * @param text names the source in messages, such as {@code sluice.limits.orders}
 * @param element the method, class or route that an annotation or a filter is on; empty for properties
 */
public record Origin(Kind kind, String text, String element) {

    public enum Kind {
        ANNOTATION,
        ROUTE_FILTER,
        PROPERTIES,
        DEFAULTS,
        RESILIENCE4J
    }

    static Origin properties(String prefix) {
        return new Origin(Kind.PROPERTIES, prefix, "");
    }

    /** False for a route's filter, which can arrive over HTTP and so may neither call beans nor read placeholders. */
    public boolean isTrusted() {
        return kind != Kind.ROUTE_FILTER;
    }

    /** Names one attribute of the source in messages, such as {@code sluice.limits.orders.rate}. */
    public String of(String attribute) {
        return kind == Kind.PROPERTIES || kind == Kind.DEFAULTS ? text + "." + attribute : attribute + " of " + text;
    }
}
