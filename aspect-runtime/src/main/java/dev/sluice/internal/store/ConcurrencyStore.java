package dev.sluice.internal.store;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntFunction;

/**
 * Counts calls in progress, on top of any store. Beside a call's charge it asks for up to two more, all or none, and
 * merges their balances:
 *
 * <ul>
 *   <li>A <em>slot</em> of the limit's {@code concurrent}, held until the call ends.
 *   <li>A mark that the charge's permits are <em>unsettled</em>, held until it is known how many of them stay. It shows
 *       any instance that permits may still come back. Stores keep marks as they keep slots, but they never run out.
 * </ul>
 */
public final class ConcurrencyStore implements Store {

    /** Small enough that the marks of 100,000 calls fit in their quota. */
    private static final long LARGEST_MARK = Rate.MAX_COUNT / 100_000;

    private final Store store;
    private final Set<Release> held = ConcurrentHashMap.newKeySet();

    public ConcurrencyStore(Store store) {
        this.store = store;
    }

    @Override
    public CompletableFuture<Verdict> submit(StoreRequest request) {
        List<Charge> charges = request.charges();
        if (!request.kind().decidesACall()) {
            return change(request);
        }
        for (int i = 0; i < charges.size(); i++) {
            if (charges.get(i).needsSlotOrMark()) {
                return decide(request);
            }
        }
        return store.submit(request);
    }

    /** A refund returns permits only. Its slots are released separately. */
    private CompletableFuture<Verdict> change(StoreRequest request) {
        Charge charge = request.charges().get(0);
        if (!charge.quota().hasRate()) {
            return CompletableFuture.completedFuture(new Verdict(true, List.of(Balance.UNLIMITED)));
        }
        return store.submit(
                request.receipt() instanceof HeldSlots all ? StoreRequest.refund(charge, all.permits) : request);
    }

    private CompletableFuture<Verdict> decide(StoreRequest request) {
        List<Charge> parts = new ArrayList<>();
        for (Charge charge : request.charges()) {
            if (charge.quota().hasRate()) {
                parts.add(charge);
            }
            if (charge.holdsSlot()) {
                parts.add(charge.under(requireNonNull(charge.quota().slots()), 1));
            }
            if (charge.marksUnsettled()) {
                parts.add(charge.under(charge.quota().unsettled(), Math.max(1, Math.min(charge.cost(), LARGEST_MARK))));
            }
        }
        return store.submit(request.with(parts)).thenApply(verdict -> merge(request, parts, verdict));
    }

    private Verdict merge(StoreRequest request, List<Charge> parts, Verdict verdict) {
        boolean taken = verdict.allowed() && request.kind() == StoreRequest.Kind.ACQUIRE;
        List<Balance> balances = verdict.balances();
        IntFunction<Runnable> releaseOf = part ->
                taken && part >= 0 ? hold(parts.get(part), balances.get(part).receipt()) : HeldSlots.NOT_HELD;
        List<Balance> merged = new ArrayList<>();
        int next = 0;
        for (Charge charge : request.charges()) {
            Balance balance = charge.quota().hasRate() ? balances.get(next++) : Balance.UNLIMITED;
            int slot = charge.holdsSlot() ? next++ : -1;
            int mark = charge.marksUnsettled() ? next++ : -1;
            if (mark >= 0 && balances.get(mark).used() > 0) {
                balance = balance.thatMayFitSooner();
            }
            if (slot >= 0 && !balances.get(slot).fits()) {
                balance = balance.withoutSlot(balances.get(slot));
            }
            merged.add(balance.withReceipt(
                    new HeldSlots(balance.receipt(), releaseOf.apply(slot), releaseOf.apply(mark))));
        }
        return new Verdict(verdict.allowed(), merged);
    }

    private Release hold(Charge part, Receipt receipt) {
        Release release = new Release(StoreRequest.refund(part, receipt));
        held.add(release);
        return release;
    }

    /** Also frees what this instance's calls hold. In a test, a call may never end. */
    @Override
    public void clear() {
        held.forEach(Release::run);
        store.clear();
    }

    /** Frees one slot or mark, once. It does not wait, since the store applies requests in order. */
    private final class Release implements Runnable {
        private final StoreRequest refund;

        Release(StoreRequest refund) {
            this.refund = refund;
        }

        @Override
        public void run() {
            if (held.remove(this)) {
                var unused = store.submit(refund);
            }
        }
    }
}
