package dev.sluice.pipeline;

import static java.util.Objects.requireNonNull;

import dev.sluice.store.Account;
import dev.sluice.store.Claim;
import dev.sluice.store.Micros;
import dev.sluice.store.Scheduler;
import dev.sluice.store.Standing;
import dev.sluice.store.Verdict;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A call that may wait. The waiting room's lock guards what changes. */
final class Waiter {
    /** Each claim's patience is how long its limit lets the call wait. */
    final List<Claim> claims;

    /** Whose call it is, for sharing out the seats. */
    final String key;

    final Seats seats;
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
    WaitingLine line;

    /** Ends its wait. */
    Scheduler.@Nullable Task timer;

    Waiter(List<Claim> claims, Seats seats, long arrival) {
        this.claims = claims;
        this.seats = seats;
        this.arrival = arrival;
        this.key = claims.stream()
                .map(claim -> claim.account().key())
                .filter(text -> !text.isEmpty())
                .findFirst()
                .orElse(claims.get(0).account().ledger());
    }

    static boolean mayGetTurn(List<Claim> claims) {
        for (int i = 0; i < claims.size(); i++) {
            if (claims.get(i).mayBeDelayed()) {
                return true;
            }
        }
        return false;
    }

    /** Its claims with the patience that is left; without a seat, with none. */
    List<Claim> claimsAt(long now) {
        long spent = seated ? now - arrival : Claim.PATIENT;
        return claims.stream().map(claim -> claim.afterWaiting(spent)).toList();
    }

    /** The claim that it must wait longest for, or null if it is blocked or some limit does not let it wait so long. */
    @Nullable
    Claim bottleneck(Verdict refusal, long now) {
        Claim slowest = null;
        for (int i = 0; i < claims.size(); i++) {
            Claim claim = claims.get(i);
            Standing standing = refusal.standings().get(i);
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
    Verdict refusal(Account account, long wait, long now) {
        List<Standing> standings = new ArrayList<>(requireNonNull(verdict).standings());
        for (int i = 0; i < claims.size(); i++) {
            Standing standing = standings.get(i);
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
