package dev.sluice.internal.redis.lease;

import dev.sluice.internal.store.StoreRequest;
import dev.sluice.internal.store.UsageKey;
import dev.sluice.internal.store.Verdict;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** What this instance knows, without asking Redis, of keys that are at their limit. */
public interface KnownRefusals {

    /** Returns a refusal of the acquisition that no lease can have caused, or null. */
    @Nullable
    CompletableFuture<Verdict> find(StoreRequest request);

    /** Whether Redis last reported the key at or near its limit. */
    boolean isNearLimit(UsageKey usageKey);
}
