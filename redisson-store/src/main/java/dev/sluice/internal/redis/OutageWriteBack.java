package dev.sluice.internal.redis;

import dev.sluice.internal.store.Charge;
import dev.sluice.internal.store.Micros;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Writes the outage store's usage back to Redis a little at a time, so that calls do not queue behind it. */
final class OutageWriteBack {
    private static final long INTERVAL = Micros.SECOND / 10;
    private static final int MAX_IN_FLIGHT = 128;
    private static final int MAX_SCANNED = 2048;

    private final OutageStore outageStore;
    private final BatchSenders senders;
    private final Supplier<CompletableFuture<Void>> resets;
    private Iterator<Charge> pendingCharges = Collections.emptyIterator();

    /** @param resets fetches other instances' resets, so that usage from before a reset is not written back */
    OutageWriteBack(OutageStore outageStore, BatchSenders senders, Supplier<CompletableFuture<Void>> resets) {
        this.resets = resets;
        this.outageStore = outageStore;
        this.senders = senders;
    }

    /** Sends the next few keys. Must not be called again until the returned future has completed. */
    CompletableFuture<Void> step() {
        if (outageStore.isEmpty() || !senders.isAnyUp()) {
            pendingCharges = Collections.emptyIterator();
            return CompletableFuture.completedFuture(null);
        }
        if (pendingCharges.hasNext()) {
            return send();
        }
        return resets.get().exceptionally(failure -> null).thenCompose(fetched -> {
            pendingCharges = outageStore.pendingCharges();
            return send();
        });
    }

    private CompletableFuture<Void> send() {
        List<PendingRequest> sent = new ArrayList<>();
        for (int i = 0; i < MAX_SCANNED && sent.size() < MAX_IN_FLIGHT && pendingCharges.hasNext(); i++) {
            Charge charge = pendingCharges.next();
            sent.addAll(senders.of(charge.usageKey()).writeBack(charge));
        }
        return CompletableFuture.allOf(sent.toArray(PendingRequest[]::new));
    }

    /** The delay before the next step. Longer while part of a cluster is down, whose keys each pass scans in vain. */
    long pause() {
        return pendingCharges.hasNext() ? 0 : INTERVAL * (senders.isAnyUp() && !senders.areAllUp() ? 5 : 1);
    }
}
