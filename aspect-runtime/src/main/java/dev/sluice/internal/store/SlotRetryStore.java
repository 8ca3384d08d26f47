package dev.sluice.internal.store;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Asks again, briefly, for a slot that was refused. A response's slot is freed only after its last byte has left, so
 * a client that sends its next request at once can arrive before the release.
 *
 * <p>Only a few calls retry for a key at a time, so that a flood is still refused at once and holds no threads.
 */
public final class SlotRetryStore implements Store {

    /** The pause before each retry. The second outlasts a busy machine's delay in scheduling the releasing thread. */
    private static final long[] PAUSES = {5_000, 20_000};

    private static final int MOST_RETRYING = 16;

    private final Store store;
    private final Scheduler scheduler;
    private final Map<UsageKey, Long> retrying = new ConcurrentHashMap<>();

    public SlotRetryStore(Store store, Scheduler scheduler) {
        this.store = store;
        this.scheduler = scheduler;
    }

    @Override
    public CompletableFuture<Verdict> submit(StoreRequest request) {
        CompletableFuture<Verdict> first = store.submit(request);
        List<Charge> charges = request.charges();
        for (int i = 0; request.kind() == StoreRequest.Kind.ACQUIRE && i < charges.size(); i++) {
            if (charges.get(i).slotUse() == SlotUse.TAKE_WITH_RETRIES) {
                return first.thenCompose(verdict -> startRetries(request, verdict));
            }
        }
        return first;
    }

    private CompletableFuture<Verdict> startRetries(StoreRequest request, Verdict verdict) {
        Charge refused = lackingOnlyASlot(request, verdict);
        if (refused == null) {
            return CompletableFuture.completedFuture(verdict);
        }
        UsageKey key = refused.usageKey();
        long slots = requireNonNull(refused.quota().slots()).capacity();
        CompletableFuture<Verdict> last = retrying.merge(key, 1L, Long::sum) <= Math.min(slots, MOST_RETRYING)
                ? retry(request, verdict, 0)
                : CompletableFuture.completedFuture(verdict);
        return last.whenComplete(
                (result, failure) -> retrying.computeIfPresent(key, (same, calls) -> calls > 1 ? calls - 1 : null));
    }

    private CompletableFuture<Verdict> retry(StoreRequest request, Verdict verdict, int retries) {
        if (retries == PAUSES.length || lackingOnlyASlot(request, verdict) == null) {
            return CompletableFuture.completedFuture(verdict);
        }
        CompletableFuture<Boolean> paused = new CompletableFuture<>();
        scheduler.after(PAUSES[retries], () -> paused.complete(true));
        return paused.thenCompose(done -> store.submit(request)).thenCompose(next -> retry(request, next, retries + 1));
    }

    /** A charge that lacks only its slot. Null if there is none, or if another refused charge cannot wait. */
    private static @Nullable Charge lackingOnlyASlot(StoreRequest request, Verdict verdict) {
        Charge refused = null;
        for (int i = 0; i < request.charges().size(); i++) {
            Balance balance = verdict.balances().get(i);
            if (!balance.fits()) {
                Charge charge = request.charges().get(i);
                if (charge.slotUse() == SlotUse.TAKE_WITH_RETRIES
                        && balance.mayFitSooner()
                        && balance.remaining() >= charge.cost()) {
                    refused = charge;
                } else if (!charge.mayQueue()) {
                    return null;
                }
            }
        }
        return refused;
    }

    @Override
    public void clear() {
        store.clear();
    }
}
