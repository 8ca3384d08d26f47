package dev.sluice.pipeline;

import static java.util.Objects.requireNonNull;

import dev.sluice.annotation.Algorithm;
import dev.sluice.store.Account;
import dev.sluice.store.Claim;
import dev.sluice.store.Quota;
import dev.sluice.store.Standing;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** What one limit asks of one call, filled in as the call goes through the pipeline. */
final class Demand {

    final Limit limit;
    final String key;
    private final long cost;
    final CompletableFuture<@Nullable String> tier;

    private @Nullable Claim claim;
    private @Nullable Standing standing;

    Demand(Limit limit, String key, Call call) {
        this.limit = limit;
        this.key = key;
        this.cost = limit.terms().cost().applyAsLong(call);
        if (cost < 0) {
            throw new IllegalArgumentException("The cost of a call to " + limit.name() + " is negative: " + cost);
        }
        this.tier = limit.terms().tier().apply(call);
    }

    /** Makes the claim, once the tier is known. Returns false if that tier is unlimited. */
    boolean resolve() {
        Quota quota = limit.tiers().of(tier.join()).orElse(null);
        if (quota != null) {
            boolean leaky = quota.algorithm() == Algorithm.LEAKY_BUCKET;
            claim = new Claim(
                    quota, Account.of(quota, key), cost, limit.maxWait().orElse(leaky ? Claim.PATIENT : 0));
        }
        return quota != null;
    }

    Claim claim() {
        return requireNonNull(claim);
    }

    /** Null unless the store answered for it. */
    @Nullable
    Standing standing() {
        return standing;
    }

    void stand(Standing answer) {
        standing = answer;
    }
}
