package dev.sluice.internal.store;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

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
public record ConcurrencyStore(Store store) implements Store {

    /** Small enough that the marks of 100,000 calls fit in their quota. */
    private static final long LARGEST_MARK = Rate.MAX_COUNT / 100_000;

    private record Receipts(
            Receipt calls,
            @Nullable HeldSlot running,
            @Nullable HeldSlot unsettled) implements Receipt {}

    @Override
    public CompletableFuture<Verdict> submit(StoreRequest request) {
        List<Charge> charges = request.charges();
        if (!request.kind().canBeRefused()) {
            return change(request);
        }
        for (int i = 0; i < charges.size(); i++) {
            if (charges.get(i).needsSlot()) {
                return decide(request);
            }
        }
        return store.submit(request);
    }

    /** Frees every slot that came with this receipt. */
    public static void release(Receipt receipt) {
        releaseRunning(receipt);
        releaseUnsettled(receipt);
    }

    public static void releaseRunning(Receipt receipt) {
        if (receipt instanceof Receipts all && all.running != null) {
            all.running.release();
        }
    }

    public static void releaseUnsettled(Receipt receipt) {
        if (receipt instanceof Receipts all && all.unsettled != null) {
            all.unsettled.release();
        }
    }

    /** A refund returns permits only. Its slots are released separately. */
    private CompletableFuture<Verdict> change(StoreRequest request) {
        Charge charge = request.charges().get(0);
        if (!charge.quota().hasRate()) {
            return CompletableFuture.completedFuture(new Verdict(true, List.of(Balance.UNLIMITED)));
        }
        return store.submit(
                request.receipt() instanceof Receipts all ? StoreRequest.refund(charge, all.calls) : request);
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
        IntFunction<@Nullable HeldSlot> slotAt = part ->
                taken ? new HeldSlot(store, parts.get(part), balances.get(part).receipt()) : null;
        List<Balance> merged = new ArrayList<>();
        int next = 0;
        for (Charge charge : request.charges()) {
            Balance balance = charge.quota().hasRate() ? balances.get(next++) : Balance.UNLIMITED;
            int running = charge.holdsSlot() ? next++ : -1;
            int unsettled = charge.marksUnsettled() ? next++ : -1;
            if (unsettled >= 0 && balances.get(unsettled).used() > 0) {
                balance = balance.thatMayFitSooner();
            }
            if (running >= 0 && !balances.get(running).fits()) {
                balance = balance.withoutSlot(balances.get(running));
            }
            merged.add(balance.withReceipt(new Receipts(
                    balance.receipt(),
                    running < 0 ? null : slotAt.apply(running),
                    unsettled < 0 ? null : slotAt.apply(unsettled))));
        }
        return new Verdict(verdict.allowed(), merged);
    }

    @Override
    public void clear() {
        store.clear();
    }
}
