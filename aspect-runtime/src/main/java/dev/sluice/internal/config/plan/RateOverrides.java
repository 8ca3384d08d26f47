package dev.sluice.internal.config.plan;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.sluice.internal.store.Quota;
import dev.sluice.internal.store.Rate;
import dev.sluice.internal.store.UsageKey;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * The rates that operators have set in place of the planned ones. They change without a new plan: the whole map is
 * swapped through a volatile field, which calls read without locking.
 */
public final class RateOverrides {

    public static final class RateOverride {

        private final Rate rate;
        private final OptionalLong burst;

        /** By the quota replaced. Cached, since calls are batched together only if they share one Quota instance. */
        private final Cache<Quota, Optional<Quota>> replacements =
                Caffeine.newBuilder().executor(Runnable::run).weakKeys().build();

        public RateOverride(Rate rate, OptionalLong burst) {
            this.rate = rate;
            this.burst = burst;
        }

        /** Throws {@link IllegalArgumentException} if the override does not suit the limit, or would lose its usage. */
        public void check(Quota plain) {
            if (!plain.hasRate()) {
                throw new IllegalArgumentException("it has only concurrent, and no rate to override");
            }
            if (burst.isPresent() && !plain.isBucket()) {
                throw new IllegalArgumentException("a window has no burst; leave that out");
            }
            if (!replace(plain, plain).storageName().equals(plain.storageName())) {
                throw new IllegalArgumentException(
                        "a window's usage is counted per " + plain.rate().periodText()
                                + ", and another period would lose it; write " + rate.over(plain.rate()));
            }
        }

        private Optional<Quota> inPlaceOf(Quota usual, Quota plain) {
            return requireNonNull(replacements.get(usual, any -> Optional.of(replace(usual, plain))));
        }

        /**
         * A window's usage is stored per period, so a tier keeps its own period: 600/1m becomes 10/1s for a per-second
         * tier. If that leaves a shorter period less than one call, the tier takes the limit's period instead.
         */
        private Quota replace(Quota usual, Quota plain) {
            if (!usual.hasRate()) {
                return plain.hasRate()
                        ? replace(
                                plain.with(plain.options()
                                        .withConcurrent(usual.options().concurrent())),
                                plain)
                        : usual;
            }
            if (!usual.isBucket()
                    && usual != plain
                    && rate.count() > 0
                    && rate.speed() * usual.period() < 1
                    && usual.period() < plain.period()) {
                return replace(plain, plain);
            }
            if (usual.isBucket()) {
                return (burst.isPresent()
                                ? new Quota(usual.name(), usual.algorithm(), rate, burst.getAsLong())
                                : new Quota(usual.name(), usual.algorithm(), rate))
                        .replacing(usual);
            }
            boolean scaled = usual.period() != plain.period()
                    || usual.rate().months() != plain.rate().months()
                    || rate.count() == 0;
            return new Quota(usual.name(), usual.algorithm(), scaled ? rate.over(usual.rate()) : rate).replacing(usual);
        }

        /** Applies a whole-limit override: it replaces the plain quota and, if stricter than that, caps every tier. */
        public Optional<Quota> forTier(Optional<Quota> tier, Quota plain) {
            Optional<Quota> replaced = inPlaceOf(plain, plain);
            Quota own = replaced.orElseThrow();
            if (tier.isPresent() && tier.get() == plain) {
                return replaced;
            }
            int change = Double.compare(own.rate().speed(), plain.rate().speed());
            boolean stricter = change < 0 || (change == 0 && own.capacity() < plain.capacity());
            boolean slower =
                    tier.isPresent() && tier.get().rate().speed() < own.rate().speed();
            return stricter && !slower ? inPlaceOf(tier.orElse(plain), plain) : tier;
        }
    }

    /** Used in place of a key's fingerprint when an override is for the whole limit. */
    public static final String EVERY_KEY = "*";

    private final TierPeriods periods = new TierPeriods();
    private volatile Map<String, Map<String, RateOverride>> byLimit = Map.of();

    public TierPeriods periods() {
        return periods;
    }

    /** @param all the overrides by the limit's canonical name, then by the key's fingerprint */
    public void replace(Map<String, Map<String, RateOverride>> all) {
        byLimit = Map.copyOf(all);
    }

    /** The quota after overrides. An override for the key beats both the tier and a whole-limit override. */
    Optional<Quota> apply(Quota plain, Optional<Quota> tier, String key) {
        Map<String, RateOverride> own = byLimit.get(plain.name());
        if (own == null) {
            return tier;
        }
        RateOverride ofLimit = own.get(EVERY_KEY);
        RateOverride ofKey = own.size() == 1 && ofLimit != null
                ? null
                : own.get(UsageKey.of(plain, key).fingerprint());
        if (ofKey != null) {
            return ofKey.inPlaceOf(tier.orElse(plain), plain);
        }
        return ofLimit == null ? tier : ofLimit.forTier(tier, plain);
    }
}
