package dev.sluice.internal.config.plan;

import dev.sluice.internal.store.Rate;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * The periods that tier expressions have given to windows. A window keeps its usage apart for each period, so a reset
 * has to know them all, also those that only another instance has seen.
 */
public final class TierPeriods {
    /** For each limit. A tier's text can come from a request. */
    private static final int MOST = 32;

    /** A limit's id, and a rate of one permit that stands for its period. */
    public record Period(String limit, Rate rate) {}

    private final Set<Period> own = ConcurrentHashMap.newKeySet();
    private volatile Set<Period> shared = Set.of();

    void note(String limit, Rate rate) {
        if (own.stream().filter(period -> period.limit.equals(limit)).count() < MOST) {
            own.add(new Period(limit, new Rate(1, rate.period(), rate.months())));
        }
    }

    /** Those that this instance has seen. */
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
