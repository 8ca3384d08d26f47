package dev.sluice.internal.engine.pipeline;

import dev.sluice.internal.store.Quota;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The quotas of one limit. */
public interface Tiers {

    Quota plain();

    /** Empty for an unlimited tier; the plain quota for none, or an unknown one. An operator may have overridden it. */
    Optional<Quota> of(@Nullable String tier, String key);

    /** A quota for each ledger in which a key may have usage, and maybe more. */
    List<Quota> all();
}
