package dev.sluice.plan;

import dev.sluice.settings.Source;
import dev.sluice.settings.Text;

/**
 * One limit or breaker on one site.
 *
 * @param named false if the name was derived from the place
 */
record Use(Site site, Source source, String name, boolean named) {

    /** What uses of one name have in common, however they spell it. */
    String id() {
        return Text.canonical(name);
    }
}
