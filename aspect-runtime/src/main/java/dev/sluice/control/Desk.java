package dev.sluice.control;

import dev.sluice.Limiter;
import dev.sluice.aop.CallAdmitter;
import dev.sluice.code.PlannedLimiter;
import dev.sluice.http.ClientAddresses;
import dev.sluice.plan.PlannedLimit;
import dev.sluice.plan.Planner;
import dev.sluice.plan.Rule;
import dev.sluice.settings.Attribute;
import dev.sluice.settings.Layers;
import dev.sluice.settings.LimitProperties;
import dev.sluice.settings.Source;
import dev.sluice.settings.Text;
import dev.sluice.store.Board;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What operators act on. Its look-ups throw {@link IllegalArgumentException} where acting could have no effect. */
public record Desk(Planner planner, CallAdmitter admitter, Board board, Obedience obedience) {

    private static final Pattern READS_IP = Pattern.compile("(?<![\\w#.'@])ip\\b");

    public Limiter limiter(String name, String key) {
        PlannedLimit limit = limit(name, !key.isBlank());
        return new PlannedLimiter(limit::forCode, admitter, null);
    }

    /** A typed key as calls have it. Where that is a client's address, it is written one way, and IPv6 as its prefix. */
    public String key(String name, String typed) {
        if (typed.isBlank() && !typed.isEmpty()) {
            throw new IllegalArgumentException(
                    "key: it is only spaces; give a key, or \"\" for the calls that have none");
        }
        String id = Text.canonical(name);
        PlannedLimit limit = planner.plan().limits().get(id);
        List<String> expressions = limit == null
                ? List.of()
                : limit.rule().uses().values().stream()
                        .map(use -> use.get(LimitProperties.KEY).orElse(""))
                        .toList();
        if (typed.isEmpty() || expressions.stream().noneMatch(READS_IP.asPredicate())) {
            return typed;
        }
        ClientAddresses addresses = planner.settings().addresses();
        if (!planner.isUsedByCode(id) && expressions.stream().allMatch("ip"::equals)) {
            return addresses
                    .key(typed)
                    .orElseThrow(() -> new IllegalArgumentException(
                            "key: " + name + " counts each client's address; give one, such as 203.0.113.9"));
        }
        return Stream.of(typed.split(",", -1))
                .map(part -> addresses.key(part).orElse(part))
                .collect(Collectors.joining(","));
    }

    /** @param keyed whether the operator means one key of it */
    PlannedLimit limit(String name, boolean keyed) {
        String id = Text.canonical(name);
        PlannedLimit limit = planner.plan().limit(id, name);
        Collection<Layers> uses = enabled(limit.rule()).uses().values();
        if (keyed
                && !uses.isEmpty()
                && !planner.isUsedByCode(id)
                && uses.stream().allMatch(use -> use.get(LimitProperties.KEY).isEmpty())) {
            throw new IllegalArgumentException(
                    limit.rule().name() + " is one quota for all callers; leave the key empty");
        }
        return limit;
    }

    Rule breaker(String name) {
        Map<String, Rule> known = planner.plan().breakers();
        Rule rule = known.get(Text.canonical(name));
        if (rule == null) {
            throw new IllegalArgumentException("There is no breaker named " + name + "; use one of "
                    + known.values().stream().map(Rule::name).toList());
        }
        return enabled(rule);
    }

    private static Rule enabled(Rule rule) {
        if (!rule.layers().get(Attribute.ENABLED).orElse(true)) {
            Source source = rule.layers().sourceOf(Attribute.ENABLED).orElseThrow();
            throw new IllegalArgumentException(
                    rule.name() + " is turned off by " + source.origin().of(Attribute.ENABLED.name()));
        }
        return rule;
    }
}
