package dev.sluice.plan;

import static java.util.Objects.requireNonNull;

import dev.sluice.breaker.BreakerPolicy;
import dev.sluice.breaker.Breakers;
import dev.sluice.expression.Call;
import dev.sluice.pipeline.Guard;
import dev.sluice.pipeline.Tally;
import dev.sluice.settings.Attribute;
import dev.sluice.settings.BreakerProperties;
import dev.sluice.settings.Catalog;
import dev.sluice.settings.Layers;
import dev.sluice.settings.LimitProperties;
import dev.sluice.settings.Placeholders;
import dev.sluice.settings.Settings;
import dev.sluice.settings.Source;
import dev.sluice.settings.Text;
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
import org.springframework.beans.factory.config.ConfigurableBeanFactory;

/** The guards of all sites under one set of properties. Making one throws at a fault. */
public final class Plan {

    private final Catalog limits;
    private final Catalog breakers;
    private final Placeholders placeholders;
    private final Overrides overrides;
    private final Map<Site, GuardBuilder> guards = new LinkedHashMap<>();
    private final Map<Site, List<String>> limitNames = new HashMap<>();
    private final Map<String, PlannedLimit> plannedLimits = new TreeMap<>();
    /** The same, for the look-up that every call of a limiter makes. */
    private final Map<String, PlannedLimit> limitsById = new HashMap<>();

    private final Map<String, Rule> plannedBreakers = new TreeMap<>();
    private final List<Catalog.Entry> idle = new ArrayList<>();

    /** @param earlier the limits of the plan before it, whose tallies go on */
    Plan(
            Settings settings,
            List<Site> sites,
            Overrides overrides,
            Map<String, PlannedLimit> earlier,
            ConfigurableBeanFactory beans) {
        this.limits = settings.limits();
        this.breakers = settings.breakers();
        this.placeholders = settings.placeholders();
        this.overrides = overrides;
        Map<Site, Declaration> declared = new LinkedHashMap<>();
        for (Site site : sites) {
            guards.put(site, new GuardBuilder(site.place, beans));
            declared.put(site, site.declaredUnder(settings));
        }
        List<Use> limitUses = Naming.uses(declared, Declaration::limits);
        planLimits(limitUses, earlier);
        noteLimitNames(declared, limitUses);
        limitsById.putAll(plannedLimits);
        planBreakers(
                Naming.uses(declared, one -> Stream.ofNullable(one.breaker()).toList()));
    }

    private void planLimits(List<Use> uses, Map<String, PlannedLimit> earlier) {
        byName(uses).forEach((id, same) -> {
            Source stated = Agreement.of(same, LimitProperties.ATTRIBUTES.shared());
            planName(
                    Rule.of(same.get(0).name(), limits, same),
                    limits.around(id, List.of(stated)),
                    stated.origin().text(),
                    earlier);
        });
        for (Catalog.Entry entry : limits.entries()) {
            if (plannedLimits.containsKey(Text.canonical(entry.name()))) {
                continue;
            }
            Rule rule = Rule.of(entry.name(), limits, List.of());
            if (rule.layers().sourceOf(LimitProperties.RATE).isPresent()
                    || entry.source().sets(Attribute.ROUTES)) {
                planName(rule, rule.layers(), entry.source().origin().text(), earlier);
            }
            idle.add(entry);
        }
        for (Use use : uses) {
            Layers layers = limits.around(use.id(), List.of(use.source().checked(LimitProperties.ATTRIBUTES.all())));
            builder(use).limit(use, requireNonNull(plannedLimits.get(use.id())), layers);
        }
    }

    private void noteLimitNames(Map<Site, Declaration> declared, List<Use> uses) {
        // By identity, since two limits may be written alike.
        IdentityHashMap<Source, String> names = new IdentityHashMap<>();
        uses.forEach(use -> names.put(use.source(), use.name()));
        declared.forEach((site, declaration) -> limitNames.put(
                site,
                declaration.limits().stream()
                        .map(limit -> requireNonNull(names.get(limit)))
                        .toList()));
    }

    private void planName(Rule rule, Layers layers, String place, Map<String, PlannedLimit> earlier) {
        String id = Text.canonical(rule.name());
        Map<String, Source> tierSources = limits.tiers(id);
        TierTable tiers = new TierTable(Quotas.of(rule.name(), layers, place), tierSources, overrides);
        PlannedLimit before = earlier.get(id);
        Tally tally = before != null ? before.tally() : new Tally();
        Guard<LimiterCall> forCode = GuardBuilder.forCode(rule.name(), tiers, tally, layers);
        plannedLimits.put(id, new PlannedLimit(rule, tiers, tierSources, tally, forCode));
    }

    private void planBreakers(List<Use> uses) {
        byName(uses).forEach((id, same) -> {
            String name = same.get(0).name();
            BreakerPolicy policy = Policies.of(
                    breakers.around(id, List.of(Agreement.of(same, BreakerProperties.ATTRIBUTES.shared()))));
            for (Use use : same) {
                builder(use)
                        .breaker(
                                name,
                                policy,
                                breakers.around(id, List.of(use.source().checked(BreakerProperties.ATTRIBUTES.all()))));
            }
            plannedBreakers.put(id, Rule.of(name, breakers, same));
        });
        for (Catalog.Entry entry : breakers.entries()) {
            if (!plannedBreakers.containsKey(Text.canonical(entry.name()))) {
                Policies.of(breakers.around(entry.name(), List.of()));
                idle.add(entry);
            }
        }
    }

    /** Puts the plan in force. Until now it has changed nothing. */
    void enforce(Breakers live) {
        Set<String> inUse = new HashSet<>();
        guards.forEach((site, builder) -> {
            Guard<Call> guard = builder.build(live);
            site.enforce(guard, requireNonNull(limitNames.get(site)));
            if (guard.protection() != null) {
                inUse.add(guard.protection().breaker().name());
            }
        });
        live.retain(inUse);
    }

    /** Those that its settings were filled in from. */
    public Placeholders placeholders() {
        return placeholders;
    }

    /** By their canonical names. */
    public Map<String, PlannedLimit> limits() {
        return plannedLimits;
    }

    /** By their canonical names, disabled ones included. */
    public Map<String, Rule> breakers() {
        return plannedBreakers;
    }

    /** Throws {@link IllegalArgumentException} if there is none of that name. */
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

    /** Blocks of properties that apply to nothing, unless to plain code or a route that is yet to be discovered. */
    List<Catalog.Entry> idle() {
        return idle;
    }

    private GuardBuilder builder(Use use) {
        return requireNonNull(guards.get(use.site()));
    }

    private static Map<String, List<Use>> byName(List<Use> uses) {
        return uses.stream().collect(Collectors.groupingBy(Use::id, LinkedHashMap::new, Collectors.toList()));
    }
}
