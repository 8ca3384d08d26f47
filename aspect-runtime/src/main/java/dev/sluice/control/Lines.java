package dev.sluice.control;

import dev.sluice.settings.Text;

/** Text for logs. */
final class Lines {

    private Lines() {}

    /** So that a name cannot forge a line. */
    static String safe(String text) {
        return text.replaceAll("[\\p{Cc}\\p{Zl}\\p{Zp}]", "?");
    }

    static String word(Enum<?> constant) {
        return Text.dashed(constant.name());
    }
}
