package dev.sluice.internal.ops.actuator;

import dev.sluice.internal.config.plan.RateOverrides;
import dev.sluice.internal.config.settings.LimitProperties;
import dev.sluice.internal.config.settings.TextParser;
import dev.sluice.internal.config.settings.TimeParser;
import dev.sluice.internal.ops.OperatorActions;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The body of a write to the endpoint. Its fields are parsed as plain values, never as expressions. */
record WriteRequest(
        @Nullable String name,
        @Nullable String key,
        @Nullable String fingerprint,
        @Nullable String rate,
        @Nullable String burst,
        @Nullable String duration,
        @Nullable String tier) {

    private static final int LONGEST_FIELD = 4096;

    /** Keys and whole limits have separate actions, so that a misspelt "key" field cannot affect a whole limit. */
    private enum Action {
        RESET_KEY,
        OVERRIDE_KEY,
        OVERRIDE_LIMIT,
        RESTORE_KEY,
        RESTORE_LIMIT,
        OPEN_BREAKER,
        CLOSE_BREAKER
    }

    /** Returns the line written to the audit log. */
    String execute(String action, OperatorActions operator) {
        if (tier != null) {
            throw new IllegalArgumentException(
                    "tier: an override is for a whole limit or for one key; change a tier in the properties");
        }
        Action chosen = read("action", action, text -> TextParser.choice(text, Action.class));
        String subject = read("name", name, TextParser::clean);
        return switch (chosen) {
            case RESET_KEY -> operator.reset(subject, read("key", key, text -> text));
            case OVERRIDE_KEY -> override(operator, subject, oneKey(operator, subject));
            case OVERRIDE_LIMIT -> override(operator, subject, everyKey());
            case RESTORE_KEY -> operator.restore(subject, oneKey(operator, subject));
            case RESTORE_LIMIT -> operator.restore(subject, everyKey());
            case OPEN_BREAKER ->
                operator.open(
                        subject,
                        "untilclosed".equals(read("duration", duration, TextParser::canonical)) ? null : life());
            case CLOSE_BREAKER -> operator.close(subject);
        };
    }

    private String override(OperatorActions operator, String limit, String target) {
        OptionalLong capacity = burst == null
                ? OptionalLong.empty()
                : OptionalLong.of(read("burst", burst, LimitProperties.BURST.reader()));
        return operator.override(limit, target, read("rate", rate, TimeParser::rate), capacity, life());
    }

    private Duration life() {
        return read("duration", duration, TimeParser::duration);
    }

    private String oneKey(OperatorActions operator, String limit) {
        if (key != null || fingerprint == null) {
            return operator.fingerprint(limit, read("key", key, text -> text));
        }
        if (!fingerprint.matches("[\\w-]{22}")) {
            throw new IllegalArgumentException("fingerprint: copy one from the limit's overrides, or give the key");
        }
        return fingerprint;
    }

    private String everyKey() {
        if (key != null || fingerprint != null) {
            throw new IllegalArgumentException("key: this action is for every key; use override-key or restore-key");
        }
        return RateOverrides.EVERY_KEY;
    }

    private static <T> T read(String field, @Nullable String text, Function<String, T> reader) {
        if (text == null || text.length() > LONGEST_FIELD) {
            throw new IllegalArgumentException(
                    field + (text == null ? " is missing" : " is over " + LONGEST_FIELD + " characters"));
        }
        try {
            return reader.apply(text);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(field + ": " + e.getMessage(), e);
        }
    }
}
