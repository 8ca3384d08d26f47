package dev.sluice.store;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Implements {@code blockFor} on top of any store. It turns one charge into three, and their results back into one:
 *
 * <ul>
 *   <li>The <em>calls</em>, as for any limit.
 *   <li>The <em>strikes</em>, which count only charges that will not be refunded. Using them up starts the block. So
 *       five correct logins at once do not block a user whose limit is five.
 *   <li>A copy of the <em>block</em>. Strikes are stored under a name that includes a window's period; the copy is
 *       not, so that the block survives a change of rate.
 * </ul>
 */
public record BlockKeeper(Store store) implements Store {

    /** A copy may end this much sooner than its block without being made again. */
    private static final long SLACK = Micros.SECOND / 10;

    private record Receipts(Receipt calls, Receipt strikes) implements Receipt {}

    @Override
    public CompletableFuture<Verdict> submit(Request request) {
        List<Claim> claims = request.claims();
        for (int i = 0; i < claims.size(); i++) {
            if (blocks(claims.get(i))) {
                return request.kind().isJudged() ? judge(request) : change(request, claims.get(i));
            }
        }
        return store.submit(request);
    }

    /** Counts the strikes of a provisional charge that has become final. */
    public void confirm(Claim claim) {
        if (claim.provisional() && blocks(claim)) {
            var unused = changeStrikes(Request.adjust(strikesOf(claim)));
        }
    }

    private CompletableFuture<Verdict> judge(Request request) {
        List<Claim> all = new ArrayList<>();
        List<Claim> blocks = new ArrayList<>();
        for (Claim claim : request.claims()) {
            all.add(claim);
            if (blocks(claim)) {
                // At no cost, it only asks whether the key is blocked.
                Claim strikes = strikesOf(claim.provisional() ? claim.withCost(0) : claim);
                all.add(strikes);
                blocks.add(blockOf(strikes));
            }
        }
        all.addAll(blocks);
        return store.submit(request.with(all)).thenApply(verdict -> merge(request, blocks, verdict));
    }

    private Verdict merge(Request request, List<Claim> blocks, Verdict verdict) {
        Iterator<Standing> answers = verdict.standings().iterator();
        int firstBlock = verdict.standings().size() - blocks.size();
        List<Standing> merged = new ArrayList<>();
        int index = 0;
        for (Claim claim : request.claims()) {
            Standing calls = answers.next();
            if (!blocks(claim)) {
                merged.add(calls);
                continue;
            }
            Standing strikes = answers.next();
            Standing block = verdict.standings().get(firstBlock + index);
            if (request.kind() == Request.Kind.ACQUIRE) {
                copy(blocks.get(index), strikes, block.blockedFor());
            }
            index++;
            Standing all = calls.and(block.blockedFor() > 0 ? strikes.and(block) : strikes);
            merged.add(claim.provisional() ? all : all.withReceipt(new Receipts(calls.receipt(), strikes.receipt())));
        }
        return new Verdict(verdict.allowed(), merged);
    }

    private CompletableFuture<Verdict> change(Request request, Claim claim) {
        if (request.kind() != Request.Kind.REFUND) {
            return changeBoth(request, request.with(List.of(strikesOf(claim))));
        }
        return request.receipt() instanceof Receipts both
                ? changeBoth(Request.refund(claim, both.calls), Request.refund(strikesOf(claim), both.strikes))
                : store.submit(request);
    }

    private CompletableFuture<Verdict> changeBoth(Request calls, Request strikes) {
        return store.submit(calls)
                .thenCombine(
                        changeStrikes(strikes),
                        (one, other) -> new Verdict(true, List.of(one.first().and(other.first()))));
    }

    private CompletableFuture<Verdict> changeStrikes(Request request) {
        Claim block = blockOf(request.claims().get(0));
        CompletableFuture<Verdict> done = store.submit(request);
        return request.kind() == Request.Kind.RESET
                ? done.thenCombine(store.submit(request.with(List.of(block))), (strikes, copy) -> strikes)
                : done.thenApply(strikes -> {
                    copy(block, strikes.first(), 0);
                    return strikes;
                });
    }

    /** @param copied how much longer the present copy lasts */
    private void copy(Claim block, Standing strikes, long copied) {
        if (strikes.blockedFor() > (copied == 0 ? 0 : copied + SLACK)) {
            var unused = store.submit(Request.block(block, strikes.blockedFor()));
        }
    }

    private static boolean blocks(Claim claim) {
        return claim.quota().strikes() != null;
    }

    private static Claim strikesOf(Claim calls) {
        return under(requireNonNull(calls.quota().strikes()), calls, calls.cost());
    }

    private static Claim blockOf(Claim strikes) {
        return under(requireNonNull(strikes.quota().block()), strikes, 0);
    }

    private static Claim under(Quota quota, Claim claim, long cost) {
        return new Claim(quota, new Account(quota.ledger(), claim.account().key()), cost, 0);
    }

    @Override
    public void clear() {
        store.clear();
    }
}
