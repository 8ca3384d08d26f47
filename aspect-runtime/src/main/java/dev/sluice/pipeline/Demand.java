package dev.sluice.pipeline;

import static java.util.Objects.requireNonNull;

import dev.sluice.store.Account;
import dev.sluice.store.Claim;
import dev.sluice.store.Quota;
import dev.sluice.store.Request;
import dev.sluice.store.Standing;
import dev.sluice.store.Store;
import dev.sluice.store.Verdict;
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
    final long patience;
    private final long cost;

    /** The call's next demand. A list would cost a call as much again as its one demand. */
    @Nullable
    Demand next;

    private @Nullable Claim claim;
    private @Nullable Claim strike;
    private @Nullable Standing standing;

    /** Whether its strike is counted only once the call has got past the breaker, or has ended. */
    private boolean strikesLater;

    /** Set before {@link #tier} completes, and read after. */
    private boolean tierIsLate;

    Demand(Limit limit, String key, long cost, Call call) {
        this.limit = limit;
        this.key = key;
        this.patience = limit.patience();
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
        claim = claim(quota, cost);
        // A charge that may be refunded is no strike yet; at no cost, the claim only asks whether the key is blocked.
        Quota strikes = quota.strikes();
        strikesLater = hasBreaker || limit.terms().refundIf() != null;
        strike = strikes == null ? null : claim(strikes, strikesLater || tierIsLate ? 0 : cost);
    }

    boolean isEnforced() {
        return claim != null && !limit.shadow();
    }

    boolean isShadow() {
        return claim != null && limit.shadow();
    }

    private Claim claim(Quota quota, long permits) {
        // A leaky bucket's strikes are a token bucket, but its calls wait for nothing except their turn.
        boolean waits = quota.algorithm() == limit.tiers().plain().algorithm();
        return new Claim(quota, Account.of(quota, key), permits, waits ? patience : 0);
    }

    void countWait(long micros) {
        if (patience > 0 && isEnforced()) {
            limit.tally().countWait(micros);
        }
    }

    Quota quota() {
        return requireNonNull(claim).quota();
    }

    /** Returns the list with its claims added. A list of one is immutable, since most calls have no more. */
    List<Claim> appendClaimsTo(List<Claim> earlier) {
        if (earlier.isEmpty() && strike == null) {
            return List.of(requireNonNull(claim));
        }
        List<Claim> claims = earlier.size() > 1 ? earlier : new ArrayList<>(4);
        if (earlier.size() == 1) {
            claims.add(earlier.get(0));
        }
        claims.add(requireNonNull(claim));
        if (strike != null) {
            claims.add(strike);
        }
        return claims;
    }

    /** Takes its claims' standings from a verdict, and returns the position after them. */
    int stand(Verdict verdict, int position) {
        standing = verdict.standings().get(position);
        if (strike == null) {
            return position + 1;
        }
        standing = standing.and(verdict.standings().get(position + 1));
        return position + 2;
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
    void confirm(Store store) {
        if (strikesLater && isCharged() && !isOpen()) {
            strike(store);
        }
    }

    /** Gives the charge back. Nobody waits for that: later calls queue behind it in the store. */
    void refund(Store store) {
        if (isCharged()) {
            Standing charged = requireNonNull(standing);
            var unused = store.submit(Request.refund(requireNonNull(claim), charged.receipt()));
            standing = charged.withRemaining(Math.min(charged.remaining() + cost, quota().capacity()));
        }
    }

    /** Refunds an open charge or makes it final. */
    void settle(Store store, Call call, @Nullable Outcome outcome) {
        if (outcome != null && requireNonNull(limit.terms().refundIf()).test(call, outcome)) {
            refund(store);
        } else if (outcome == null || !outcome.refused()) {
            strike(store);
        }
    }

    private void strike(Store store) {
        if (strike != null && !tierIsLate) {
            var unused = store.submit(Request.adjust(strike.withCost(cost)));
        }
    }
}
