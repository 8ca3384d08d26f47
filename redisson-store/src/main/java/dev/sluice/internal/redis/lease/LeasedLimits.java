package dev.sluice.internal.redis.lease;

import dev.sluice.internal.store.Charge;
import dev.sluice.internal.store.Quota;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Knows which limits' keys may have leases. That is more than a call's own quota can tell: a small tier or an override
 * shares its key's usage with the larger quota under which some instance has just leased.
 */
public final class LeasedLimits {

    private final boolean enabled;
    private final Set<String> names = ConcurrentHashMap.newKeySet();

    public LeasedLimits(boolean enabled) {
        this.enabled = enabled;
    }

    /** True for any limit with tiers, and once this instance has seen a quota of the limit that can be leased. */
    public boolean mayHaveLeases(Charge charge) {
        Quota quota = charge.quota();
        if (!enabled || !quota.isPlain()) {
            return false;
        }
        if (quota.options().tiered() || names.contains(quota.name())) {
            return true;
        }
        boolean leasable = LeaseTerms.isLeasable(quota) || LeaseTerms.isLeasable(quota.beforeOverride());
        if (leasable) {
            names.add(quota.name());
        }
        return leasable;
    }
}
