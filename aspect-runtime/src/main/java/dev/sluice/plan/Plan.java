package dev.sluice.plan;

import static java.util.Objects.requireNonNull;

import dev.sluice.breaker.BreakerPolicy;
import dev.sluice.breaker.Breakers;
import dev.sluice.settings.BreakerAttributes;
import dev.sluice.settings.Catalog;
import dev.sluice.settings.Layers;
import dev.sluice.settings.LimitAttributes;
import dev.sluice.settings.SluiceProperties;
import dev.sluice.store.Quota;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;

/** The guards of all sites under one set of properties. Making one throws {@link MisconfigurationException} at a fault. */
final class Plan {

    private final Catalog limitCatalog;
    private final Catalog breakerCatalog;
    private final Map<Site, GuardBuilder> guards = new LinkedHashMap<>();

    Plan(SluiceProperties properties, List<Site> sites, ConfigurableBeanFactory beans) {
        this.limitCatalog = Catalog.limits(properties);
        this.breakerCatalog = Catalog.breakers(properties);
        sites.forEach(site -> guards.put(site, new GuardBuilder(site.place, beans)));
        planLimits(Naming.uses(sites, Declaration::limits));
        planBreakers(Naming.uses(
                sites, declared -> Stream.ofNullable(declared.breaker()).toList()));
    }

    private void planLimits(List<Use> uses) {
        Map<String, Quota> quotas = new HashMap<>();
        byName(uses).forEach((id, same) -> {
            Use first = same.get(0);
            Layers layers = limitCatalog.around(id, List.of(Agreement.of(same, LimitAttributes.OF_NAME)));
            quotas.put(id, Quotas.of(first.name(), layers, first.source().place()));
        });
        for (Use use : uses) {
            Layers layers = limitCatalog.around(use.id(), List.of(use.source().checked(LimitAttributes.ALL)));
            builder(use).limit(use, requireNonNull(quotas.get(use.id())), layers);
        }
    }

    private void planBreakers(List<Use> uses) {
        byName(uses).forEach((id, same) -> {
            Layers shared = breakerCatalog.around(id, List.of(Agreement.of(same, BreakerAttributes.OF_NAME)));
            BreakerPolicy policy = Policies.of(shared);
            for (Use use : same) {
                builder(use)
                        .breaker(
                                same.get(0).name(),
                                policy,
                                breakerCatalog.around(id, List.of(use.source().checked(BreakerAttributes.ALL))));
            }
        });
    }

    /** Puts the plan in force. Until now it has changed nothing. */
    void enforce(Breakers breakers) {
        guards.forEach((site, builder) -> site.enforce(builder.build(breakers)));
    }

    private GuardBuilder builder(Use use) {
        return requireNonNull(guards.get(use.site()));
    }

    private static Map<String, List<Use>> byName(List<Use> uses) {
        return uses.stream().collect(Collectors.groupingBy(Use::id, LinkedHashMap::new, Collectors.toList()));
    }
}
