package dev.sluice.internal.ops;

import dev.sluice.Limiter;
import dev.sluice.internal.config.address.ClientAddressResolver;
import dev.sluice.internal.config.plan.NamedRule;
import dev.sluice.internal.config.plan.PlannedLimit;
import dev.sluice.internal.config.plan.Planner;
import dev.sluice.internal.config.settings.Attribute;
import dev.sluice.internal.config.settings.LimitProperties;
import dev.sluice.internal.config.settings.SettingLayers;
import dev.sluice.internal.config.settings.Source;
import dev.sluice.internal.config.settings.TextParser;
import dev.sluice.internal.entry.CallAdmitter;
import dev.sluice.internal.entry.limiter.DefaultLimiter;
import dev.sluice.internal.store.SharedMap;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds the rule or key that an operator names. Throws {@link IllegalArgumentException} if acting would do nothing. */
public record RuleLookup(
        Planner planner, CallAdmitter admitter, SharedMap sharedMap, OverrideSynchronizer synchronizer) {

    private static final Pattern READS_IP = Pattern.compile("(?<![\\w#.'@])ip\\b");

    public Limiter limiter(String name, String key) {
        PlannedLimit limit = limit(name, !key.isBlank());
        return new DefaultLimiter(limit::forLimiter, admitter);
    }

    /** Normalises a typed key to the form that calls use: an address is canonical, and IPv6 is cut to its prefix. */
    public String key(String name, String typed) {
        if (typed.isBlank() && !typed.isEmpty()) {
            throw new IllegalArgumentException(
                    "key: it is only spaces; give a key, or \"\" for the calls that have none");
        }
        String id = TextParser.canonical(name);
        PlannedLimit limit = planner.plan().limits().get(id);
        List<String> expressions = limit == null
                ? List.of()
                : limit.rule().uses().values().stream()
                        .map(use -> use.get(LimitProperties.KEY).orElse(""))
                        .toList();
        if (typed.isEmpty() || expressions.stream().noneMatch(READS_IP.asPredicate())) {
            return typed;
        }
        ClientAddressResolver addresses = planner.settings().addresses();
        if (!planner.isUsedByLimiter(id) && expressions.stream().allMatch("ip"::equals)) {
            return addresses
                    .key(typed)
                    .orElseThrow(() -> new IllegalArgumentException(
                            "key: " + name + " counts each client's address; give one, such as 203.0.113.9"));
        }
        return Stream.of(typed.split(",", -1))
                .map(part -> addresses.key(part).orElse(part))
                .collect(Collectors.joining(","));
    }

    /** @param keyed whether the operator means one key, which is an error if the limit has no keys */
    PlannedLimit limit(String name, boolean keyed) {
        String id = TextParser.canonical(name);
        PlannedLimit limit = planner.plan().limit(id, name);
        Collection<SettingLayers> uses = enabled(limit.rule()).uses().values();
        if (keyed
                && !uses.isEmpty()
                && !planner.isUsedByLimiter(id)
                && uses.stream().allMatch(use -> use.get(LimitProperties.KEY).isEmpty())) {
            throw new IllegalArgumentException(
                    limit.rule().name() + " is one quota for all callers; leave the key empty");
        }
        return limit;
    }

    NamedRule breaker(String name) {
        Map<String, NamedRule> known = planner.plan().breakers();
        NamedRule rule = known.get(TextParser.canonical(name));
        if (rule == null) {
            throw new IllegalArgumentException("There is no breaker named " + name + "; use one of "
                    + known.values().stream().map(NamedRule::name).toList());
        }
        return enabled(rule);
    }

    private static NamedRule enabled(NamedRule rule) {
        if (!rule.layers().get(Attribute.ENABLED).orElse(true)) {
            Source source = rule.layers().sourceOf(Attribute.ENABLED).orElseThrow();
            throw new IllegalArgumentException(
                    rule.name() + " is turned off by " + source.origin().of(Attribute.ENABLED.name()));
        }
        return rule;
    }
}
