package dev.sluice.internal.ops;

import dev.sluice.internal.config.plan.RateOverrides;
import dev.sluice.internal.config.settings.LimitProperties;
import dev.sluice.internal.config.settings.TextParser;
import dev.sluice.internal.config.settings.TimeParser;
import dev.sluice.internal.store.Rate;
import dev.sluice.internal.store.SharedMap;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;

/**
 * What one notice on the board says. Its subject is {@code <kind> <name> <target>}, and its text {@code <value> <author>}.
 *
 * @param name a limit's or breaker's canonical name, which has no spaces
 * @param target a key's fingerprint, or an instance; {@code *} for all
 */
record ControlMessage(Kind kind, String name, String target, String value, String author, Instant expiry) {

    enum Kind {
        /** The value is a rate, and after a comma any burst. */
        RATE,
        /** The value is {@link #OPEN}, or else a token that makes each order to close a new one. */
        BREAKER,
        /** One instance's breaker has opened. The value is that of the order then in force, if any. */
        VOTE,
        /** A window has had a tier with the period of the target, a rate. There is no value. */
        PERIOD
    }

    static final String ALL = RateOverrides.EVERY_KEY;
    static final String OPEN = "open";

    static String subject(Kind kind, String name, String target) {
        return TextParser.dashed(kind) + " " + name + " " + target;
    }

    /** Passes over what this release cannot read. */
    static List<ControlMessage> on(SharedMap sharedMap) {
        List<ControlMessage> found = new ArrayList<>();
        sharedMap.entries().forEach((subject, entry) -> {
            String[] parts = (subject + " " + entry.text()).split(" ", 5);
            for (Kind kind : Kind.values()) {
                if (parts.length == 5 && subject.equals(subject(kind, parts[1], parts[2]))) {
                    found.add(new ControlMessage(kind, parts[1], parts[2], parts[3], parts[4], entry.expiry()));
                }
            }
        });
        return found;
    }

    static String rateValue(Rate rate, OptionalLong burst) {
        return rate + (burst.isPresent() ? "," + burst.getAsLong() : "");
    }

    /** Throws {@link IllegalArgumentException} unless {@link #rateValue} wrote the value. */
    static RateOverrides.RateOverride override(String value) {
        String[] numbers = value.split(",", 2);
        return new RateOverrides.RateOverride(
                TimeParser.rate(numbers[0]),
                numbers.length == 2
                        ? OptionalLong.of(LimitProperties.BURST.reader().apply(numbers[1]))
                        : OptionalLong.empty());
    }

    String subject() {
        return subject(kind, name, target);
    }

    boolean isAbout(Kind what, String id) {
        return kind == what && name.equals(id);
    }
}
