package dev.sluice.internal.config.plan;

import dev.sluice.internal.store.Rate;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * The window periods that tier expressions have returned. Usage is stored per period, so resetting a key needs them
 * all. Calls add to the concurrent set {@code own}; {@code shared}, from all instances, is swapped whole.
 */
public final class TierPeriods {
    /** Bounded, since a tier's text can come from a request. */
    private static final int MAX_PER_LIMIT = 32;

    /** Only the period of {@code rate} matters; its count is always 1. */
    public record Period(String limit, Rate rate) {}

    private final Set<Period> own = ConcurrentHashMap.newKeySet();
    private volatile Set<Period> shared = Set.of();

    void note(String limit, Rate rate) {
        if (own.stream().filter(period -> period.limit.equals(limit)).count() < MAX_PER_LIMIT) {
            own.add(new Period(limit, new Rate(1, rate.period(), rate.months())));
        }
    }

    public Set<Period> own() {
        return own;
    }

    public void replaceShared(Set<Period> all) {
        shared = Set.copyOf(all);
    }

    Stream<Rate> of(String limit) {
        return Stream.concat(own.stream(), shared.stream())
                .filter(period -> period.limit.equals(limit))
                .map(Period::rate)
                .distinct();
    }
}
