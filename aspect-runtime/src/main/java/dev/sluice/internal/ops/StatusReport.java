package dev.sluice.internal.ops;

import dev.sluice.internal.config.plan.NamedRule;
import dev.sluice.internal.config.plan.Plan;
import dev.sluice.internal.config.plan.PlannedLimit;
import dev.sluice.internal.config.settings.BreakerProperties;
import dev.sluice.internal.config.settings.LimitProperties;
import dev.sluice.internal.config.settings.Placeholders;
import dev.sluice.internal.config.settings.TextParser;
import dev.sluice.internal.engine.breaker.Breaker;
import dev.sluice.internal.engine.breaker.BreakerRegistry;
import dev.sluice.internal.engine.pipeline.LimitCounters;
import dev.sluice.internal.ops.ControlMessage.Kind;
import dev.sluice.internal.ops.EffectiveSettings.Setting;
import dev.sluice.internal.store.Store;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The endpoint's overview. Counts and breaker states are this instance's; overrides and commands apply to all
 * instances.
 *
 * @param strayOrders overrides and commands for rules that this instance lacks; they apply if the rule is added
 */
public record StatusReport(
        String instance,
        Map<String, Object> store,
        @Nullable String refusedChange,
        List<OfLimit> limits,
        List<OfBreaker> breakers,
        List<String> strayOrders) {

    /** @param uses the per-use settings, by entry point */
    public record OfLimit(
            String name,
            Map<String, Long> calls,
            Map<String, Setting> settings,
            Map<String, Map<String, Setting>> uses,
            List<Order> overrides) {}

    /** @param failureRate a percentage, or -1 while the window has too few calls */
    public record OfBreaker(
            String name,
            String state,
            float failureRate,
            long refused,
            @Nullable Order forced,
            Map<String, Setting> settings,
            Map<String, Map<String, Setting>> uses) {}

    /** An operator's override or command. The fingerprint is null unless it is for a single key. */
    public record Order(String value, @Nullable String fingerprint, String by, String until) {

        static Order of(ControlMessage message) {
            return new Order(
                    message.value().replace(",", ", burst "),
                    message.target().equals(ControlMessage.ALL) ? null : message.target(),
                    message.author(),
                    message.expiry().truncatedTo(ChronoUnit.SECONDS).toString());
        }
    }

    public static StatusReport of(RuleLookup rules, Store store, BreakerRegistry breakers, SettingsReloader settings) {
        Plan plan = rules.planner().plan();
        Placeholders placeholders = plan.placeholders();
        List<ControlMessage> messages = ControlMessage.readAll(rules.sharedMap());
        Map<String, Breaker> live =
                breakers.all().stream().collect(Collectors.toMap(Breaker::name, breaker -> breaker));
        return new StatusReport(
                rules.synchronizer().instance,
                new TreeMap<>(store.details()),
                settings.refusal(),
                plan.limits().values().stream()
                        .map(limit -> describe(limit, messages, placeholders))
                        .toList(),
                plan.breakers().values().stream()
                        .map(rule -> describe(rule, live.get(rule.name()), messages, placeholders))
                        .toList(),
                messages.stream()
                        .filter(message -> isStray(message, plan))
                        .map(ControlMessage::subject)
                        .sorted()
                        .toList());
    }

    private static boolean isStray(ControlMessage message, Plan plan) {
        return message.kind() == Kind.RATE
                ? !plan.limits().containsKey(message.name())
                : message.value().equals(ControlMessage.OPEN)
                        && !plan.breakers().containsKey(message.name());
    }

    private static OfLimit describe(PlannedLimit limit, List<ControlMessage> messages, Placeholders placeholders) {
        Map<String, Long> calls = new LinkedHashMap<>();
        for (LimitCounters.Result result : LimitCounters.Result.values()) {
            calls.put(TextParser.dashed(result), limit.counters().calls(result));
        }
        List<Order> overrides = messages.stream()
                .filter(message ->
                        message.isAbout(Kind.RATE, limit.tiers().plain().name()))
                .sorted(Comparator.comparing(ControlMessage::target))
                .map(Order::of)
                .toList();
        Map<String, Setting> settings = EffectiveSettings.ofLimit(limit);
        overrides.stream().filter(order -> order.fingerprint == null).forEach(order -> {
            settings.put("rate", new Setting(order.value, "an override by " + order.by));
            settings.remove("burst");
        });
        NamedRule rule = limit.rule();
        return new OfLimit(
                rule.name(),
                calls,
                settings,
                EffectiveSettings.ofUses(rule, LimitProperties.ATTRIBUTES, placeholders),
                overrides);
    }

    private static OfBreaker describe(
            NamedRule rule, @Nullable Breaker breaker, List<ControlMessage> messages, Placeholders placeholders) {
        var uses = EffectiveSettings.ofUses(rule, BreakerProperties.ATTRIBUTES, placeholders);
        if (breaker == null) {
            return new OfBreaker(rule.name(), "disabled", -1, 0, null, Map.of(), uses);
        }
        String id = TextParser.canonical(rule.name());
        Order forced = messages.stream()
                .filter(message ->
                        message.isAbout(Kind.BREAKER, id) && message.value().equals(ControlMessage.OPEN))
                .map(Order::of)
                .findFirst()
                .orElse(null);
        return new OfBreaker(
                rule.name(),
                TextParser.dashed(breaker.state()),
                breaker.circuit().getMetrics().getFailureRate(),
                breaker.refusedOpen() + breaker.refusedFull(),
                forced,
                EffectiveSettings.ofBreaker(rule, breaker.settings()),
                uses);
    }
}
