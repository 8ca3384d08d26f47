package dev.sluice.internal.engine.pipeline;

import dev.sluice.internal.store.Quota;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The quotas of one limit: one for each tier, and the plain quota for calls without a tier. */
public interface Tiers {

    Quota plain();

    /** The quota after overrides. A null or unknown tier gets the plain quota, and an unlimited tier gets none. */
    Optional<Quota> of(@Nullable String tier, String key);

    /** At least one quota for each storage name under which a key may have usage. */
    List<Quota> all();
}
