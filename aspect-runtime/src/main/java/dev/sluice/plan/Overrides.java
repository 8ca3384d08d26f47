package dev.sluice.plan;

import dev.sluice.store.Account;
import dev.sluice.store.Quota;
import dev.sluice.store.Rate;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** The rates that operators have put in place of the planned ones. They come and go without a new plan. */
public final class Overrides {

    /** What one override puts in place. */
    public static final class Numbers {

        private record Made(Quota plain, Optional<Quota> quota) {}

        private final Rate rate;
        private final OptionalLong burst;

        /** Kept, since calls are only batched together if they have the very same quota. */
        private volatile @Nullable Made made;

        public Numbers(Rate rate, OptionalLong burst) {
            this.rate = rate;
            this.burst = burst;
        }

        /** The plain quota with these numbers. Throws {@link IllegalArgumentException} if it cannot have them. */
        public Optional<Quota> of(Quota plain) {
            Made last = made;
            if (last == null || last.plain != plain) {
                Quota quota = burst.isPresent() && plain.isBucket()
                        ? new Quota(plain.name(), plain.algorithm(), rate, burst.getAsLong())
                        : new Quota(plain.name(), plain.algorithm(), rate);
                last = new Made(plain, Optional.of(quota.with(plain.extras())));
                made = last;
            }
            return last.quota;
        }
    }

    /** Stands in place of a key's fingerprint. */
    public static final String EVERY_KEY = "*";

    private volatile Map<String, Map<String, Numbers>> byLimit = Map.of();

    /** @param all by each limit's id, then by the key's fingerprint */
    public void replace(Map<String, Map<String, Numbers>> all) {
        byLimit = Map.copyOf(all);
    }

    /** A key's override is its rate, whatever its tier. A limit's replaces the plain rate, and caps the tiers. */
    Optional<Quota> apply(Quota plain, Optional<Quota> tier, String key) {
        Map<String, Numbers> own = byLimit.get(plain.name());
        if (own == null) {
            return tier;
        }
        Numbers ofLimit = own.get(EVERY_KEY);
        Numbers ofKey = own.size() == 1 && ofLimit != null
                ? null
                : own.get(Account.of(plain, key).fingerprint());
        if (ofKey != null) {
            return ofKey.of(plain);
        }
        if (ofLimit == null) {
            return tier;
        }
        boolean slower =
                tier.isPresent() && tier.get() != plain && speed(tier.get().rate()) < speed(ofLimit.rate);
        return slower ? tier : ofLimit.of(plain);
    }

    private static double speed(Rate rate) {
        return (double) rate.count() / rate.period();
    }
}
