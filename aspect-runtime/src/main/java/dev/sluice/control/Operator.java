package dev.sluice.control;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.control.Directive.Kind;
import dev.sluice.internal.engine.Outcome;
import dev.sluice.plan.Overrides;
import dev.sluice.plan.PlannedLimit;
import dev.sluice.settings.Text;
import dev.sluice.store.Account;
import dev.sluice.store.KeyText;
import dev.sluice.store.Micros;
import dev.sluice.store.Quota;
import dev.sluice.store.Rate;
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
 * One operator's writes, each of which is audit-logged. They throw {@link IllegalArgumentException} for faulty input
 * and {@link IllegalStateException} if the other instances cannot be told; either way nothing has changed.
 */
public final class Operator {

    private static final Log audit = LogFactory.getLog("dev.sluice.audit");

    /** Long enough for every instance to see it, and to withdraw its vote. */
    private static final Duration CLOSING = Duration.ofSeconds(5);

    private final Desk desk;
    private final String who;

    public Operator(Desk desk, String who) {
        this.desk = desk;
        this.who = Text.oneLine(who);
    }

    /** The fingerprint by which a key appears in overrides and in the audit log. */
    public static String fingerprint(String key) {
        return Account.of("", requireNonNullElse(KeyText.of(key), "")).fingerprint();
    }

    /** The fingerprint of a key as a limit has it. The limit may have been removed since its override was made. */
    public String fingerprint(String name, String key) {
        return fingerprint(desk.key(name, key));
    }

    public String reset(String name, String typed) {
        String key = desk.key(name, typed);
        // Another instance may just have posted a tier's period, which the reset must cover.
        desk.obedience().catchUp(Duration.ofSeconds(1));
        desk.limiter(name, key).reset(key);
        return did("reset " + describe(name, fingerprint(key)));
    }

    /** @param target a key's fingerprint, or {@link Overrides#EVERY_KEY} */
    public String override(String name, String target, Rate rate, OptionalLong burst, Duration life) {
        PlannedLimit limit = desk.limit(name, !target.equals(Directive.ALL) && !target.equals(fingerprint("")));
        Quota plain = limit.tiers().plain();
        Overrides.Numbers numbers = new Overrides.Numbers(rate, burst);
        try {
            numbers.check(plain);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(limit.rule().name() + ": " + e.getMessage(), e);
        }
        post(Directive.subject(Kind.RATE, plain.name(), target), Directive.rateValue(rate, burst), life);
        String bursting = burst.isPresent() ? " with a burst of " + burst.getAsLong() : "";
        return did("set " + describe(limit.rule().name(), target) + " to " + rate + bursting + " for "
                + Micros.text(Micros.of(life)) + (target.equals(Directive.ALL) ? changedTiers(limit, numbers) : ""));
    }

    private static String changedTiers(PlannedLimit limit, Overrides.Numbers numbers) {
        Map<String, Rate> changed = limit.tiers().changedBy(numbers);
        List<String> tiers = limit.tierSources().keySet().stream()
                .sorted()
                .filter(tier -> changed.containsKey(Text.canonical(tier)))
                .map(tier -> tier + " to " + changed.get(Text.canonical(tier)))
                .toList();
        return tiers.isEmpty() ? "" : ", and its tiers " + String.join(", ", tiers);
    }

    /** This and {@link #close} also end an order whose limit or breaker has since been removed. */
    public String restore(String name, String target) {
        String subject = Directive.subject(Kind.RATE, Text.canonical(name), target);
        desk.obedience().catchUp(Duration.ofSeconds(1));
        if (!desk.board().notices().containsKey(subject)) {
            throw new IllegalArgumentException("There is no override of " + describe(name, target));
        }
        post(subject, "", Duration.ZERO);
        return did("ended the override of " + describe(name, target));
    }

    /** @param life null for until it is closed */
    public String open(String name, @Nullable Duration life) {
        String breaker = desk.breaker(name).name();
        post(order(name), Directive.OPEN, requireNonNullElse(life, Micros.toDuration(Micros.CENTURY)));
        return did("forced the breaker " + breaker + " open"
                + (life == null ? "" : " for " + Micros.text(Micros.of(life))));
    }

    public String close(String name) {
        String breaker = desk.board().notices().containsKey(order(name))
                ? name
                : desk.breaker(name).name();
        post(order(name), UUID.randomUUID().toString(), CLOSING);
        // An instance that has since died cannot withdraw its own.
        Directive.on(desk.board()).stream()
                .filter(directive -> directive.isAbout(Kind.VOTE, Text.canonical(name)))
                .forEach(vote -> {
                    var unused = desk.board().post(vote.subject(), "", Duration.ZERO);
                });
        return did("closed the breaker " + breaker);
    }

    public void denied() {
        audit.warn(who + " was refused a write, for want of the role");
    }

    private static String order(String breaker) {
        return Directive.subject(Kind.BREAKER, Text.canonical(breaker), Directive.ALL);
    }

    private static String describe(String limit, String target) {
        return (target.equals(Directive.ALL) ? "" : "the key " + target + " of ") + "the limit " + limit;
    }

    private void post(String subject, String value, Duration life) {
        try {
            desk.board().post(subject, value + " " + who, life).join();
        } catch (CompletionException e) {
            String cause = Outcome.unwrapped(e).getMessage();
            audit.warn(Text.oneLine(who + " could not write \"" + subject + " " + value + "\": " + cause));
            throw new IllegalStateException("The write was not confirmed: " + cause, e);
        }
        desk.obedience().obey();
    }

    private String did(String what) {
        String line = Text.oneLine(who + " " + what);
        audit.info(line);
        return line;
    }
}
