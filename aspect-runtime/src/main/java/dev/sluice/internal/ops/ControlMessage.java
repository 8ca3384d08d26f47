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
 * One entry of the {@link SharedMap}, with the subject {@code <kind> <name> <target>} and text {@code <value>
 * <author>}.
 *
 * @param name a limit's or breaker's canonical name, which has no spaces
 * @param target a key's fingerprint, an instance's id or a rate, depending on the kind; {@code *} for all
 */
record ControlMessage(Kind kind, String name, String target, String value, String author, Instant expiry) {

    enum Kind {
        /** An operator's override. The value is a rate, optionally with a burst after a comma. */
        RATE,
        /** An operator's command. The value is {@link #OPEN}, or a unique token for each command to close. */
        BREAKER,
        /** A breaker has opened on the target instance. The value is the command then in force, if any. */
        VOTE,
        /** A tier expression has given a window limit a new period. The target names it as a rate, such as 1/1h. */
        PERIOD
    }

    static final String ALL = RateOverrides.EVERY_KEY;
    static final String OPEN = "open";

    static String subject(Kind kind, String name, String target) {
        return TextParser.dashed(kind) + " " + name + " " + target;
    }

    /** Skips entries that this version cannot parse. */
    static List<ControlMessage> readAll(SharedMap sharedMap) {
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

    /** Parses what {@link #rateValue} wrote, or throws {@link IllegalArgumentException}. */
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
