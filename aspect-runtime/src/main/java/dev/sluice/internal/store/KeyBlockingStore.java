package dev.sluice.internal.store;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Implements {@code blockFor} on top of any store. It splits one charge into three, and merges their balances:
 *
 * <ul>
 *   <li>The <em>calls</em>, as for any limit.
 *   <li>The <em>strikes</em>, which count only charges that will not be refunded. Using them up starts the block. So
 *       five correct logins at once do not block a user whose limit is five.
 *   <li>A copy of the <em>block</em>. The strikes' storage name includes a window's period; the copy's does not, so
 *       the block survives a change of rate.
 * </ul>
 */
public record KeyBlockingStore(Store store) implements Store {

    /** The copy of a block is rewritten only if it would end more than this much before the block does. */
    private static final long SLACK = Micros.SECOND / 10;

    private record Receipts(Receipt calls, Receipt strikes) implements Receipt {}

    @Override
    public CompletableFuture<Verdict> submit(StoreRequest request) {
        List<Charge> charges = request.charges();
        for (int i = 0; i < charges.size(); i++) {
            if (blocks(charges.get(i))) {
                return request.kind().decidesACall() ? decide(request) : change(request, charges.get(i));
            }
        }
        return store.submit(request);
    }

    /** Counts the strikes of a provisional charge that has become final. */
    public void confirm(Charge charge) {
        if (charge.provisional() && blocks(charge)) {
            var unused = changeStrikes(StoreRequest.adjust(strikesOf(charge)));
        }
    }

    private CompletableFuture<Verdict> decide(StoreRequest request) {
        List<Charge> all = new ArrayList<>();
        List<Charge> blocks = new ArrayList<>();
        for (Charge charge : request.charges()) {
            all.add(charge);
            if (blocks(charge)) {
                // A provisional charge adds no strike yet. A cost of 0 only checks whether the key is blocked.
                Charge strikes = strikesOf(charge.provisional() ? charge.withCost(0) : charge);
                all.add(strikes);
                blocks.add(blockOf(strikes));
            }
        }
        all.addAll(blocks);
        return store.submit(request.with(all)).thenApply(verdict -> merge(request, blocks, verdict));
    }

    private Verdict merge(StoreRequest request, List<Charge> blocks, Verdict verdict) {
        Iterator<Balance> balances = verdict.balances().iterator();
        int firstBlock = verdict.balances().size() - blocks.size();
        List<Balance> merged = new ArrayList<>();
        int index = 0;
        for (Charge charge : request.charges()) {
            Balance calls = balances.next();
            if (!blocks(charge)) {
                merged.add(calls);
                continue;
            }
            Balance strikes = balances.next();
            Balance block = verdict.balances().get(firstBlock + index);
            if (request.kind() == StoreRequest.Kind.ACQUIRE) {
                copy(blocks.get(index), strikes, block.blockedFor());
            }
            index++;
            // The permits in the copy of a block are not the caller's.
            Balance all = calls.and(block.blockedFor() > 0 ? strikes.and(block.withUsed(0)) : strikes);
            merged.add(charge.provisional() ? all : all.withReceipt(new Receipts(calls.receipt(), strikes.receipt())));
        }
        return new Verdict(verdict.allowed(), merged);
    }

    private CompletableFuture<Verdict> change(StoreRequest request, Charge charge) {
        if (charge.provisional()) {
            return store.submit(request);
        }
        return request.receipt() instanceof Receipts both
                ? changeBoth(
                        StoreRequest.refund(charge, both.calls), StoreRequest.refund(strikesOf(charge), both.strikes))
                : changeBoth(request, request.with(List.of(strikesOf(charge))));
    }

    private CompletableFuture<Verdict> changeBoth(StoreRequest calls, StoreRequest strikes) {
        return store.submit(calls)
                .thenCombine(
                        changeStrikes(strikes),
                        (one, other) -> new Verdict(true, List.of(one.first().and(other.first()))));
    }

    private CompletableFuture<Verdict> changeStrikes(StoreRequest request) {
        Charge block = blockOf(request.charges().get(0));
        CompletableFuture<Verdict> done = store.submit(request);
        return request.kind() == StoreRequest.Kind.RESET
                ? done.thenCombine(store.submit(request.with(List.of(block))), (strikes, copy) -> strikes)
                : done.thenApply(strikes -> {
                    copy(block, strikes.first(), 0);
                    return strikes;
                });
    }

    /** @param copied how much longer the stored copy lasts; 0 if there is none, or that is unknown */
    private void copy(Charge block, Balance strikes, long copied) {
        if (strikes.blockedFor() > (copied == 0 ? 0 : copied + SLACK)) {
            var unused = store.submit(StoreRequest.block(block, strikes.blockedFor()));
        }
    }

    private static boolean blocks(Charge charge) {
        return charge.quota().strikes() != null;
    }

    private static Charge strikesOf(Charge calls) {
        return calls.under(requireNonNull(calls.quota().strikes()), calls.cost());
    }

    private static Charge blockOf(Charge strikes) {
        return strikes.under(requireNonNull(strikes.quota().block()), 0);
    }

    @Override
    public void clear() {
        store.clear();
    }
}
