package dev.sluice.internal.config.plan;

import dev.sluice.internal.config.settings.Source;
import dev.sluice.internal.config.settings.TextParser;

/**
 * One limit or breaker on one site.
 *
 * @param named false if the name was derived from the place
 */
record RuleUse(GuardHolder holder, Source source, String name, boolean named) {

    /** What uses of one name have in common, however they spell it. */
    String id() {
        return TextParser.canonical(name);
    }
}
