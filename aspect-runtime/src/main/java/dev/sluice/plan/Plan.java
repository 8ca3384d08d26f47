package dev.sluice.plan;

import static java.util.Objects.requireNonNull;

import dev.sluice.breaker.BreakerPolicy;
import dev.sluice.breaker.Breakers;
import dev.sluice.pipeline.Guard;
import dev.sluice.pipeline.Tiers;
import dev.sluice.settings.BreakerAttributes;
import dev.sluice.settings.Catalog;
import dev.sluice.settings.Layers;
import dev.sluice.settings.LimitAttributes;
import dev.sluice.settings.Source;
import dev.sluice.settings.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;

/** The guards of all sites under one set of properties. Making one throws {@link MisconfigurationException} at a fault. */
final class Plan {

    private final Catalog limits;
    private final Catalog breakers;
    private final Map<Site, GuardBuilder> guards = new LinkedHashMap<>();
    private final Map<String, Guard> forCode = new TreeMap<>();
    private final List<Catalog.Entry> idle = new ArrayList<>();

    Plan(Catalog limits, Catalog breakers, List<Site> sites, ConfigurableBeanFactory beans) {
        this.limits = limits;
        this.breakers = breakers;
        sites.forEach(site -> guards.put(site, new GuardBuilder(site.place, beans)));
        planLimits(Naming.uses(sites, Declaration::limits));
        planBreakers(Naming.uses(
                sites, declared -> Stream.ofNullable(declared.breaker()).toList()));
    }

    private void planLimits(List<Use> uses) {
        Map<String, Tiers> tiers = new HashMap<>();
        byName(uses).forEach((id, same) -> {
            Source stated = Agreement.of(same, LimitAttributes.OF_NAME);
            tiers.put(id, planName(same.get(0).name(), limits.around(id, List.of(stated)), stated.place()));
        });
        for (Catalog.Entry entry : limits.entries()) {
            if (tiers.containsKey(Text.canonical(entry.name()))) {
                continue;
            }
            Layers layers = limits.around(entry.name(), List.of());
            if (layers.sourceOf(LimitAttributes.RATE).isPresent()
                    || entry.source().sets(LimitAttributes.ROUTES)) {
                planName(entry.name(), layers, entry.source().place());
            }
            idle.add(entry);
        }
        for (Use use : uses) {
            Layers layers = limits.around(use.id(), List.of(use.source().checked(LimitAttributes.ALL)));
            builder(use).limit(use, requireNonNull(tiers.get(use.id())), layers);
        }
    }

    private Tiers planName(String name, Layers layers, String place) {
        Tiers tiers = new TierTable(Quotas.of(name, layers, place), limits.tiers(name));
        forCode.put(Text.canonical(name), GuardBuilder.forCode(name, tiers, layers));
        return tiers;
    }

    private void planBreakers(List<Use> uses) {
        Map<String, List<Use>> byName = byName(uses);
        byName.forEach((id, same) -> {
            String name = same.get(0).name();
            BreakerPolicy policy =
                    Policies.of(breakers.around(id, List.of(Agreement.of(same, BreakerAttributes.OF_NAME))));
            for (Use use : same) {
                builder(use)
                        .breaker(
                                name,
                                policy,
                                breakers.around(id, List.of(use.source().checked(BreakerAttributes.ALL))));
            }
        });
        for (Catalog.Entry entry : breakers.entries()) {
            if (!byName.containsKey(Text.canonical(entry.name()))) {
                Policies.of(breakers.around(entry.name(), List.of()));
                idle.add(entry);
            }
        }
    }

    /** Puts the plan in force. Until now it has changed nothing. */
    void enforce(Breakers live) {
        guards.forEach((site, builder) -> site.enforce(builder.build(live)));
    }

    /** Every limit by its canonical name, as plain code uses it. */
    Map<String, Guard> forCode() {
        return forCode;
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
