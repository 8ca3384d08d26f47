package dev.sluice.internal.config.plan;

import static java.util.Objects.requireNonNull;

import dev.sluice.internal.config.expression.Call;
import dev.sluice.internal.config.path.PathRules;
import dev.sluice.internal.config.settings.Attribute;
import dev.sluice.internal.config.settings.BreakerProperties;
import dev.sluice.internal.config.settings.LimitProperties;
import dev.sluice.internal.config.settings.Placeholders;
import dev.sluice.internal.config.settings.RuleCatalog;
import dev.sluice.internal.config.settings.SettingLayers;
import dev.sluice.internal.config.settings.Settings;
import dev.sluice.internal.config.settings.Source;
import dev.sluice.internal.config.settings.TextParser;
import dev.sluice.internal.engine.breaker.BreakerRegistry;
import dev.sluice.internal.engine.breaker.BreakerSettings;
import dev.sluice.internal.engine.pipeline.Guard;
import dev.sluice.internal.engine.pipeline.LimitCounters;
import dev.sluice.internal.store.Quota;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;

/** The guards of all entry points under one set of settings. The constructor throws on any misconfiguration. */
public final class Plan {

    private final RuleCatalog limits;
    private final RuleCatalog breakers;
    private final Placeholders placeholders;
    private final RateOverrides overrides;
    private final PathPlan paths;
    private @Nullable PathRules pathRules;
    private final Map<GuardHolder, GuardBuilder> guards = new LinkedHashMap<>();
    private final Map<GuardHolder, List<String>> limitNames = new HashMap<>();
    private final Map<String, PlannedLimit> plannedLimits = new TreeMap<>();
    /** A hashed copy of plannedLimits, since every call to a Limiter looks its limit up. */
    private final Map<String, PlannedLimit> limitsById = new HashMap<>();

    private final Map<String, NamedRule> plannedBreakers = new TreeMap<>();
    private final List<RuleCatalog.Entry> unusedEntries = new ArrayList<>();

    /** @param earlier the previous plan's limits, whose counters carry over */
    Plan(
            Settings settings,
            List<GuardHolder> holders,
            PathPlan paths,
            RateOverrides overrides,
            Map<String, PlannedLimit> earlier,
            ConfigurableBeanFactory beans) {
        this.limits = settings.limits();
        this.breakers = settings.breakers();
        this.placeholders = settings.placeholders();
        this.overrides = overrides;
        Map<GuardHolder, Declaration> declared = new LinkedHashMap<>();
        this.paths = paths;
        for (GuardHolder holder :
                Stream.concat(holders.stream(), paths.holders()).toList()) {
            guards.put(holder, new GuardBuilder(holder.entryPoint, beans));
            declared.put(holder, holder.declaredUnder(settings));
        }
        List<RuleUse> limitUses = RuleNaming.uses(declared, Declaration::limits);
        planLimits(limitUses, earlier);
        noteLimitNames(declared, limitUses);
        limitsById.putAll(plannedLimits);
        List<RuleUse> breakerUses = RuleNaming.uses(
                declared, one -> Stream.ofNullable(one.breaker()).toList());
        planBreakers(breakerUses);
        paths.check(limitUses, breakerUses);
    }

    private void planLimits(List<RuleUse> uses, Map<String, PlannedLimit> earlier) {
        byName(uses).forEach((id, same) -> {
            Source stated = SharedAttributeMerger.of(same, LimitProperties.ATTRIBUTES.shared());
            planName(
                    NamedRule.of(same.get(0).name(), limits, same),
                    limits.layersFor(id, List.of(stated)),
                    stated.origin().text(),
                    earlier);
        });
        for (RuleCatalog.Entry entry : limits.entries()) {
            if (plannedLimits.containsKey(TextParser.canonical(entry.name()))) {
                continue;
            }
            NamedRule rule = NamedRule.of(entry.name(), limits, List.of());
            if (rule.layers().sourceOf(LimitProperties.RATE).isPresent()
                    || rule.layers().sourceOf(LimitProperties.CONCURRENT).isPresent()
                    || entry.source().sets(Attribute.ROUTES)) {
                planName(rule, rule.layers(), entry.source().origin().text(), earlier);
            }
            unusedEntries.add(entry);
        }
        for (RuleUse use : uses) {
            SettingLayers layers =
                    limits.layersFor(use.id(), List.of(use.source().checked(LimitProperties.ATTRIBUTES.all())));
            builder(use).limit(use, requireNonNull(plannedLimits.get(use.id())), layers);
        }
    }

    private void noteLimitNames(Map<GuardHolder, Declaration> declared, List<RuleUse> uses) {
        // By identity, since two limits with the same attributes are equal sources.
        IdentityHashMap<Source, String> names = new IdentityHashMap<>();
        uses.forEach(use -> names.put(use.source(), use.name()));
        declared.forEach((holder, declaration) -> limitNames.put(
                holder,
                declaration.limits().stream()
                        .map(limit -> requireNonNull(names.get(limit)))
                        .toList()));
    }

    private void planName(NamedRule rule, SettingLayers layers, String origin, Map<String, PlannedLimit> earlier) {
        String id = TextParser.canonical(rule.name());
        Map<String, Source> tierSources = limits.tiers(id);
        Quota plain = QuotaReader.of(rule.name(), layers, rule.layers().sourceOf(LimitProperties.CYCLE_START), origin);
        boolean tiered = !tierSources.isEmpty()
                || rule.layers().sourceOf(LimitProperties.TIER).isPresent();
        TierTable tiers =
                new TierTable(tiered ? plain.with(plain.options().withTiers()) : plain, tierSources, overrides);
        PlannedLimit before = earlier.get(id);
        LimitCounters counters = before != null ? before.counters() : new LimitCounters();
        Guard<LimiterCall> forLimiter = LimitBuilder.forLimiter(rule.name(), tiers, counters, layers);
        plannedLimits.put(id, new PlannedLimit(rule, tiers, tierSources, counters, forLimiter));
    }

    private void planBreakers(List<RuleUse> uses) {
        byName(uses).forEach((id, same) -> {
            String name = same.get(0).name();
            BreakerSettings shared = BreakerSettingsReader.of(breakers.layersFor(
                    id, List.of(SharedAttributeMerger.of(same, BreakerProperties.ATTRIBUTES.shared()))));
            for (RuleUse use : same) {
                builder(use)
                        .breaker(
                                name,
                                shared,
                                breakers.layersFor(
                                        id, List.of(use.source().checked(BreakerProperties.ATTRIBUTES.all()))));
            }
            plannedBreakers.put(id, NamedRule.of(name, breakers, same));
        });
        for (RuleCatalog.Entry entry : breakers.entries()) {
            if (!plannedBreakers.containsKey(TextParser.canonical(entry.name()))) {
                BreakerSettingsReader.of(breakers.layersFor(entry.name(), List.of()));
                unusedEntries.add(entry);
            }
        }
    }

    /** Hands each holder its guard and updates the live breakers. Before this, the plan has had no effect. */
    void enforce(BreakerRegistry live) {
        Set<String> inUse = new HashSet<>();
        guards.forEach((holder, builder) -> {
            Guard<Call> guard = builder.build(live);
            holder.enforce(guard, requireNonNull(limitNames.get(holder)));
            if (guard.protection() != null) {
                inUse.add(guard.protection().breaker().name());
            }
        });
        live.retain(inUse);
        pathRules = paths.rules();
    }

    /** Null if no rule applies by path. */
    public @Nullable PathRules pathRules() {
        return pathRules;
    }

    public Placeholders placeholders() {
        return placeholders;
    }

    /** By canonical name. */
    public Map<String, PlannedLimit> limits() {
        return plannedLimits;
    }

    /** By canonical name, including disabled breakers. */
    public Map<String, NamedRule> breakers() {
        return plannedBreakers;
    }

    public PlannedLimit limit(String id, String name) {
        PlannedLimit found = limitsById.get(id);
        if (found == null) {
            throw new IllegalArgumentException("There is no limit named " + name + "; set sluice.limits." + name
                    + ".rate, or use one of "
                    + plannedLimits.values().stream()
                            .map(other -> other.rule().name())
                            .toList());
        }
        return found;
    }

    /** Named blocks of properties that no entry point uses. A Limiter, or a route discovered later, still may. */
    List<RuleCatalog.Entry> unusedEntries() {
        return unusedEntries;
    }

    private GuardBuilder builder(RuleUse use) {
        return requireNonNull(guards.get(use.holder()));
    }

    private static Map<String, List<RuleUse>> byName(List<RuleUse> uses) {
        return uses.stream().collect(Collectors.groupingBy(RuleUse::id, LinkedHashMap::new, Collectors.toList()));
    }
}
