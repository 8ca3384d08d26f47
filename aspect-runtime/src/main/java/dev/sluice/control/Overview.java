package dev.sluice.control;

import dev.sluice.breaker.Breaker;
import dev.sluice.breaker.Breakers;
import dev.sluice.control.Directive.Kind;
import dev.sluice.control.Origins.Setting;
import dev.sluice.pipeline.Tally;
import dev.sluice.plan.Plan;
import dev.sluice.plan.PlannedLimit;
import dev.sluice.plan.Rule;
import dev.sluice.settings.BreakerProperties;
import dev.sluice.settings.LimitProperties;
import dev.sluice.settings.Placeholders;
import dev.sluice.settings.Text;
import dev.sluice.store.Store;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What an operator reads. Counts and breaker states are this instance's; orders are the fleet's.
 *
 * @param strayOrders those for names that this instance does not have, which would apply if it came to
 */
public record Overview(
        String instance,
        Map<String, Object> store,
        @Nullable String refusedChange,
        List<OfLimit> limits,
        List<OfBreaker> breakers,
        List<String> strayOrders) {

    /** @param uses the settings of each place that uses it */
    public record OfLimit(
            String name,
            Map<String, Long> calls,
            Map<String, Setting> settings,
            Map<String, Map<String, Setting>> uses,
            List<Order> overrides) {}

    /** @param failureRate a percentage, or -1 while its window has too few calls */
    public record OfBreaker(
            String name,
            String state,
            float failureRate,
            long refused,
            @Nullable Order forced,
            Map<String, Setting> settings,
            Map<String, Map<String, Setting>> uses) {}

    /** @param fingerprint of the one key that it is for */
    public record Order(String value, @Nullable String fingerprint, String by, String until) {

        static Order of(Directive directive) {
            return new Order(
                    directive.value().replace(",", ", burst "),
                    directive.target().equals(Directive.ALL) ? null : directive.target(),
                    directive.author(),
                    directive.expiry().truncatedTo(ChronoUnit.SECONDS).toString());
        }
    }

    public static Overview of(Desk desk, Store store, Breakers breakers, LiveSettings settings) {
        Plan plan = desk.planner().plan();
        Placeholders placeholders = plan.placeholders();
        List<Directive> directives = Directive.on(desk.board());
        Map<String, Breaker> live =
                breakers.all().stream().collect(Collectors.toMap(Breaker::name, breaker -> breaker));
        return new Overview(
                desk.obedience().instance,
                new TreeMap<>(store.details()),
                settings.refusal(),
                plan.limits().values().stream()
                        .map(limit -> describe(limit, directives, placeholders))
                        .toList(),
                plan.breakers().values().stream()
                        .map(rule -> describe(rule, live.get(rule.name()), directives, placeholders))
                        .toList(),
                directives.stream()
                        .filter(directive -> isStray(directive, plan))
                        .map(Directive::subject)
                        .sorted()
                        .toList());
    }

    private static boolean isStray(Directive directive, Plan plan) {
        return directive.kind() == Kind.RATE
                ? !plan.limits().containsKey(directive.name())
                : directive.value().equals(Directive.OPEN) && !plan.breakers().containsKey(directive.name());
    }

    private static OfLimit describe(PlannedLimit limit, List<Directive> directives, Placeholders placeholders) {
        Map<String, Long> calls = new LinkedHashMap<>();
        for (Tally.Fate fate : Tally.Fate.values()) {
            calls.put(Text.dashed(fate), limit.tally().calls(fate));
        }
        List<Order> overrides = directives.stream()
                .filter(directive ->
                        directive.isAbout(Kind.RATE, limit.tiers().plain().name()))
                .sorted(Comparator.comparing(Directive::target))
                .map(Order::of)
                .toList();
        Map<String, Setting> settings = Origins.ofLimit(limit);
        overrides.stream().filter(order -> order.fingerprint == null).forEach(order -> {
            settings.put("rate", new Setting(order.value, "an override by " + order.by));
            settings.remove("burst");
        });
        Rule rule = limit.rule();
        return new OfLimit(
                rule.name(),
                calls,
                settings,
                Origins.ofUses(rule, LimitProperties.ATTRIBUTES, placeholders),
                overrides);
    }

    private static OfBreaker describe(
            Rule rule, @Nullable Breaker breaker, List<Directive> directives, Placeholders placeholders) {
        var uses = Origins.ofUses(rule, BreakerProperties.ATTRIBUTES, placeholders);
        if (breaker == null) {
            return new OfBreaker(rule.name(), "disabled", -1, 0, null, Map.of(), uses);
        }
        String id = Text.canonical(rule.name());
        Order forced = directives.stream()
                .filter(directive ->
                        directive.isAbout(Kind.BREAKER, id) && directive.value().equals(Directive.OPEN))
                .map(Order::of)
                .findFirst()
                .orElse(null);
        return new OfBreaker(
                rule.name(),
                Text.dashed(breaker.state()),
                breaker.circuit().getMetrics().getFailureRate(),
                breaker.refusedOpen() + breaker.refusedFull(),
                forced,
                Origins.ofBreaker(rule, breaker.policy()),
                uses);
    }
}
