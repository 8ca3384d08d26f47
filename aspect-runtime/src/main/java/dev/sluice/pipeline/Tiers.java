package dev.sluice.pipeline;

import dev.sluice.store.Quota;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The quotas of one limit. */
public interface Tiers {

    Quota plain();

    /** Empty for an unlimited tier; the plain quota for none, or an unknown one. */
    Optional<Quota> of(@Nullable String tier);

    /** The plain quota and those of the named tiers. */
    List<Quota> all();
}
