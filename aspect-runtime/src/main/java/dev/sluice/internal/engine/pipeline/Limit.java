package dev.sluice.internal.engine.pipeline;

import dev.sluice.internal.store.Quota;
import dev.sluice.internal.store.SlotUse;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A rate limit as one entry point uses it.
 *
 * @param name the name shown to operators
 * @param label the name shown to clients, escaped
 * @param maxWait how long a call may wait, in microseconds
 * @param shadow whether the limit only counts calls, and never refuses one
 * @param slotUse {@code NONE} if no tier has {@code concurrent}, or if nobody sees a call end
 */
public record Limit<C>(
        String name,
        String label,
        Tiers tiers,
        LimitCounters counters,
        Terms<C> terms,
        OnMissingKey onMissingKey,
        long maxWait,
        @Nullable String fallback,
        boolean shadow,
        SlotUse slotUse) {

    public enum OnMissingKey {
        SHARED,
        DENY,
        SKIP
    }

    public Limit<C> with(Terms<C> other) {
        return new Limit<>(name, label, tiers, counters, other, onMissingKey, maxWait, fallback, shadow, slotUse);
    }

    boolean holdsSlots() {
        return slotUse != SlotUse.NONE;
    }

    /** Identifies the limit in the store. All uses of one name have the same id. */
    public String id() {
        return tiers.plain().name();
    }

    /** A limit with no optional attributes, whose call is just the key. */
    public static Limit<String> of(Quota quota, long cost) {
        Terms<String> terms = new Terms<>(
                key -> true,
                key -> key,
                key -> cost,
                key -> Terms.NO_TIER,
                key -> Terms.NO_DATE,
                null,
                Terms.Refunds.NEVER,
                null,
                UnaryOperator.identity());
        String name = quota.name();
        return new Limit<>(
                name,
                name,
                new Untiered(quota),
                new LimitCounters(),
                terms,
                OnMissingKey.SHARED,
                0,
                null,
                false,
                SlotUse.NONE);
    }

    private record Untiered(Quota plain) implements Tiers {
        @Override
        public Optional<Quota> of(@Nullable String tier, String key) {
            return Optional.of(plain);
        }

        @Override
        public List<Quota> all() {
            return List.of(plain);
        }
    }
}
