package dev.sluice.internal.config.plan;

import dev.sluice.internal.config.settings.Source;
import dev.sluice.internal.config.settings.TextParser;

/** One limit or breaker on one entry point. {@code named} is false if the name was derived from the entry point. */
record RuleUse(GuardHolder holder, Source source, String name, boolean named) {

    String id() {
        return TextParser.canonical(name);
    }
}
