package dev.sluice.pipeline;

import static java.util.Objects.requireNonNull;

import dev.sluice.store.Account;
import dev.sluice.store.BlockKeeper;
import dev.sluice.store.Claim;
import dev.sluice.store.Quota;
import dev.sluice.store.Request;
import dev.sluice.store.Standing;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What one limit asks of one call, filled in as the call goes through the pipeline. */
final class Demand {

    final Limit limit;
    final CompletableFuture<@Nullable String> tier;
    final String key;

    private final long cost;

    /** The call's next demand. A list would cost a call as much again as its one demand. */
    @Nullable
    Demand next;

    private @Nullable Claim claim;

    private @Nullable Standing standing;

    /** Set before {@link #tier} completes, and read after. */
    private boolean tierIsLate;

    Demand(Limit limit, String key, long cost, Call call) {
        this.limit = limit;
        this.key = key;

        this.cost = cost;
        this.tier = limit.terms().tier().apply(call);
    }

    static Stream<Demand> from(@Nullable Demand first) {
        return Stream.iterate(first, Objects::nonNull, demand -> demand.next);
    }

    /** Goes on at the plain rate. The call is then no strike, since the caller's own rate may allow many more. */
    void giveUpOnTier() {
        tierIsLate = !tier.isDone();
        if (tier.complete(null)) {
            limit.tally().countLateTier();
        }
    }

    /** Makes the claims, once the tier is known. An unlimited tier has none. */
    void resolve(boolean hasBreaker) {
        Quota quota = limit.tiers().of(tier.join(), key).orElse(null);
        if (quota == null) {
            return;
        }
        boolean provisional = hasBreaker || limit.terms().refundIf() != null || tierIsLate;
        claim = new Claim(quota, Account.of(quota, key), cost, limit.patience(), provisional);
    }

    boolean isEnforced() {
        return claim != null && !limit.shadow();
    }

    boolean isShadow() {
        return claim != null && limit.shadow();
    }

    void countWait(long micros) {
        if (limit.patience() > 0 && isEnforced()) {
            limit.tally().countWait(micros);
        }
    }

    Quota quota() {
        return requireNonNull(claim).quota();
    }

    void stand(Standing answer) {
        standing = answer;
    }

    /** Returns the list with its charge added. A list of one is immutable, since most calls have no more. */
    List<Claim> appendTo(List<Claim> earlier) {
        if (earlier.isEmpty()) {
            return List.of(requireNonNull(claim));
        }
        List<Claim> claims = earlier.size() > 1 ? earlier : new ArrayList<>(earlier);
        claims.add(requireNonNull(claim));
        return claims;
    }

    /** Null unless the store answered for it. */
    @Nullable
    Standing standing() {
        return standing;
    }

    /** Whether it was charged, given that the call was allowed. */
    private boolean isCharged() {
        return standing != null && standing.fits() && cost > 0;
    }

    /** Whether it was charged, and {@code refundIf} has yet to say whether that stands. */
    boolean isOpen() {
        return limit.terms().refundIf() != null && isCharged();
    }

    /** The breaker has let the call through, or its fallback answers it. */
    void confirm(BlockKeeper store) {
        if (isCharged() && !isOpen()) {
            makeFinal(store);
        }
    }

    /** Gives the charge back. Nobody waits for that: later calls queue behind it in the store. */
    void refund(BlockKeeper store) {
        if (isCharged()) {
            Standing charged = requireNonNull(standing);
            var unused = store.submit(Request.refund(requireNonNull(claim), charged.receipt()));
            standing = charged.withRemaining(Math.min(charged.remaining() + cost, quota().capacity()));
        }
    }

    /** Refunds an open charge or makes it final. */
    void settle(BlockKeeper store, Call call, @Nullable Outcome outcome) {
        if (outcome != null && requireNonNull(limit.terms().refundIf()).test(call, outcome)) {
            refund(store);
        } else if (outcome == null || !outcome.refused()) {
            makeFinal(store);
        }
    }

    private void makeFinal(BlockKeeper store) {
        if (!tierIsLate) {
            store.confirm(requireNonNull(claim));
        }
    }
}
