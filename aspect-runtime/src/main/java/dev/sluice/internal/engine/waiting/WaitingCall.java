package dev.sluice.internal.engine.waiting;

import static java.util.Objects.requireNonNull;

import dev.sluice.internal.store.Balance;
import dev.sluice.internal.store.Charge;
import dev.sluice.internal.store.Micros;
import dev.sluice.internal.store.Scheduler;
import dev.sluice.internal.store.UsageKey;
import dev.sluice.internal.store.Verdict;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A call that may wait. The waiting room's lock guards what changes. */
final class WaitingCall {
    /** Each claim's patience is how long its limit lets the call wait. */
    final List<Charge> claims;

    /** Whose call it is, for sharing out the seats. */
    final String key;

    final WaitingCapacity seats;
    final long arrival;
    final CompletableFuture<Verdict> result = new CompletableFuture<>();

    boolean seated;
    boolean queued;
    long waited;
    boolean gone;

    /** Whether the store has yet to answer for it. Until then it is not turned away, as it may have been charged. */
    boolean asking;

    /** The store's last word on its claims, and when that came. */
    @Nullable
    Verdict verdict;

    long verdictAt;

    @Nullable
    WaitQueue line;

    /** Ends its wait. */
    Scheduler.@Nullable Task timer;

    WaitingCall(List<Charge> claims, WaitingCapacity seats, long arrival) {
        this.claims = claims;
        this.seats = seats;
        this.arrival = arrival;
        this.key = claims.stream()
                .map(claim -> claim.account().key())
                .filter(text -> !text.isEmpty())
                .findFirst()
                .orElse(claims.get(0).account().ledger());
    }

    static boolean mayGetTurn(List<Charge> claims) {
        for (int i = 0; i < claims.size(); i++) {
            if (claims.get(i).mayBeDelayed()) {
                return true;
            }
        }
        return false;
    }

    /** Its claims with the patience that is left; without a seat, with none. */
    List<Charge> claimsAt(long now) {
        long spent = seated ? now - arrival : Charge.PATIENT;
        return claims.stream().map(claim -> claim.afterWaiting(spent)).toList();
    }

    /** The claim that it must wait longest for, or null if it is blocked or some limit does not let it wait so long. */
    @Nullable
    Charge bottleneck(Verdict refusal, long now) {
        Charge slowest = null;
        for (int i = 0; i < claims.size(); i++) {
            Charge claim = claims.get(i);
            Balance standing = refusal.standings().get(i);
            if (standing.fits()) {
                continue;
            }
            if (!claim.mayQueue()
                    || standing.blockedFor() > 0
                    || refusal.retryAfter() > arrival + claim.patience() - now) {
                return null;
            }
            slowest = slowest == null && standing.retryAfter() == refusal.retryAfter() ? claim : slowest;
        }
        return slowest;
    }

    /** The last verdict as of now, in which the claim on this account is refused for at least so long. */
    Verdict refusal(UsageKey account, long wait, long now) {
        List<Balance> standings = new ArrayList<>(requireNonNull(verdict).standings());
        for (int i = 0; i < claims.size(); i++) {
            Balance standing = standings.get(i);
            long left = standing.retryAfter() == Micros.FOREVER
                    ? Micros.FOREVER
                    : standing.retryAfter() - (now - verdictAt);
            if (claims.get(i).account().equals(account)) {
                standings.set(i, standing.refusedFor(Math.max(left, wait)));
            } else if (!standing.fits()) {
                standings.set(i, standing.refusedFor(Math.max(left, 1)));
            }
        }
        return new Verdict(false, standings);
    }
}
