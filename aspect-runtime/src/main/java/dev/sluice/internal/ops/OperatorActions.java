package dev.sluice.internal.ops;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.internal.config.plan.PlannedLimit;
import dev.sluice.internal.config.plan.RateOverrides;
import dev.sluice.internal.config.settings.TextParser;
import dev.sluice.internal.engine.Throwables;
import dev.sluice.internal.ops.ControlMessage.Kind;
import dev.sluice.internal.store.KeyFormatter;
import dev.sluice.internal.store.Micros;
import dev.sluice.internal.store.Quota;
import dev.sluice.internal.store.Rate;
import dev.sluice.internal.store.UsageKey;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.concurrent.CompletionException;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * Performs and audit-logs one operator's writes. Invalid input throws {@link IllegalArgumentException} and changes
 * nothing. A write that the store does not confirm throws {@link IllegalStateException}.
 */
public final class OperatorActions {

    private static final Log audit = LogFactory.getLog("dev.sluice.audit");

    /** The lifetime of a command to close: long enough for every instance to see it and withdraw its vote. */
    private static final Duration CLOSING = Duration.ofSeconds(5);

    private final RuleLookup rules;
    private final String operator;

    public OperatorActions(RuleLookup rules, String operator) {
        this.rules = rules;
        this.operator = TextParser.oneLine(operator);
    }

    /** The fingerprint by which a key appears in overrides and in the audit log. */
    public static String fingerprint(String key) {
        return UsageKey.of("", requireNonNullElse(KeyFormatter.of(key), "")).fingerprint();
    }

    /** The fingerprint of a typed key, normalised for the named limit. Also works if the limit has been removed. */
    public String fingerprint(String name, String key) {
        return fingerprint(rules.key(name, key));
    }

    public String reset(String name, String typed) {
        String key = rules.key(name, typed);
        // Another instance may just have published a tier's period, which the reset must cover.
        rules.synchronizer().catchUp(Duration.ofSeconds(1));
        rules.limiter(name, key).reset(key);
        return audited("reset " + describe(name, fingerprint(key)));
    }

    /** @param target a key's fingerprint, or {@link RateOverrides#EVERY_KEY} */
    public String override(String name, String target, Rate rate, OptionalLong burst, Duration life) {
        PlannedLimit limit = rules.limit(name, !target.equals(ControlMessage.ALL) && !target.equals(fingerprint("")));
        Quota plain = limit.tiers().plain();
        RateOverrides.RateOverride numbers = new RateOverrides.RateOverride(rate, burst);
        try {
            numbers.check(plain);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(limit.rule().name() + ": " + e.getMessage(), e);
        }
        post(ControlMessage.subject(Kind.RATE, plain.name(), target), ControlMessage.rateValue(rate, burst), life);
        String bursting = burst.isPresent() ? " with a burst of " + burst.getAsLong() : "";
        return audited("set " + describe(limit.rule().name(), target) + " to " + rate + bursting + " for "
                + Micros.text(Micros.of(life))
                + (target.equals(ControlMessage.ALL) ? changedTiers(limit, numbers) : ""));
    }

    private static String changedTiers(PlannedLimit limit, RateOverrides.RateOverride numbers) {
        Map<String, Rate> changed = limit.tiers().changedBy(numbers);
        List<String> tiers = limit.tierSources().keySet().stream()
                .sorted()
                .filter(tier -> changed.containsKey(TextParser.canonical(tier)))
                .map(tier -> tier + " to " + changed.get(TextParser.canonical(tier)))
                .toList();
        return tiers.isEmpty() ? "" : ", and its tiers " + String.join(", ", tiers);
    }

    /** Ends an override. Like {@link #close}, this works even if the rule has since been removed from the settings. */
    public String restore(String name, String target) {
        String subject = ControlMessage.subject(Kind.RATE, TextParser.canonical(name), target);
        rules.synchronizer().catchUp(Duration.ofSeconds(1));
        if (!rules.sharedMap().entries().containsKey(subject)) {
            throw new IllegalArgumentException("There is no override of " + describe(name, target));
        }
        post(subject, "", Duration.ZERO);
        return audited("ended the override of " + describe(name, target));
    }

    /** @param life null to keep the breaker open until an operator closes it */
    public String open(String name, @Nullable Duration life) {
        String breaker = rules.breaker(name).name();
        post(command(name), ControlMessage.OPEN, requireNonNullElse(life, Micros.toDuration(Micros.CENTURY)));
        return audited("forced the breaker " + breaker + " open"
                + (life == null ? "" : " for " + Micros.text(Micros.of(life))));
    }

    public String close(String name) {
        String breaker = rules.sharedMap().entries().containsKey(command(name))
                ? name
                : rules.breaker(name).name();
        post(command(name), UUID.randomUUID().toString(), CLOSING);
        // Remove all votes here, since an instance that has died cannot withdraw its vote.
        ControlMessage.readAll(rules.sharedMap()).stream()
                .filter(message -> message.isAbout(Kind.VOTE, TextParser.canonical(name)))
                .forEach(vote -> {
                    var unused = rules.sharedMap().put(vote.subject(), "", Duration.ZERO);
                });
        return audited("closed the breaker " + breaker);
    }

    public void denied() {
        audit.warn(operator + " was refused a write, for want of the role");
    }

    private static String command(String breaker) {
        return ControlMessage.subject(Kind.BREAKER, TextParser.canonical(breaker), ControlMessage.ALL);
    }

    private static String describe(String limit, String target) {
        return (target.equals(ControlMessage.ALL) ? "" : "the key " + target + " of ") + "the limit " + limit;
    }

    private void post(String subject, String value, Duration life) {
        try {
            rules.sharedMap().put(subject, value + " " + operator, life).join();
        } catch (CompletionException e) {
            String cause = Throwables.futureCause(e).getMessage();
            audit.warn(TextParser.oneLine(operator + " could not write \"" + subject + " " + value + "\": " + cause));
            throw new IllegalStateException("The write was not confirmed: " + cause, e);
        }
        rules.synchronizer().apply();
    }

    private String audited(String what) {
        String line = TextParser.oneLine(operator + " " + what);
        audit.info(line);
        return line;
    }
}
