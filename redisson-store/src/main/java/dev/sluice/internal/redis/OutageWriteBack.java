package dev.sluice.internal.redis;

import dev.sluice.internal.store.Charge;
import dev.sluice.internal.store.Micros;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Gives Redis what the standby has for it, a little at a time, so that calls do not queue behind it. */
final class OutageWriteBack {
    private static final long INTERVAL = Micros.SECOND / 10;
    private static final int MOST_IN_FLIGHT = 128;
    private static final int MOST_LOOKED_AT = 2048;

    private final OutageStore standby;
    private final BatchSenders lanes;
    private final Supplier<CompletableFuture<Void>> news;
    private Iterator<Charge> accounts = Collections.emptyIterator();

    /** @param news fetches other instances' resets, which make older usage void */
    OutageWriteBack(OutageStore standby, BatchSenders lanes, Supplier<CompletableFuture<Void>> news) {
        this.news = news;
        this.standby = standby;
        this.lanes = lanes;
    }

    /** Sends the next few accounts, and completes when Redis has them. One call at a time. */
    CompletableFuture<Void> step() {
        if (standby.isEmpty() || !lanes.isAnyUp()) {
            accounts = Collections.emptyIterator();
            return CompletableFuture.completedFuture(null);
        }
        if (accounts.hasNext()) {
            return send();
        }
        return news.get().exceptionally(failure -> null).thenCompose(heard -> {
            accounts = standby.accounts();
            return send();
        });
    }

    private CompletableFuture<Void> send() {
        List<PendingRequest> sent = new ArrayList<>();
        for (int i = 0; i < MOST_LOOKED_AT && sent.size() < MOST_IN_FLIGHT && accounts.hasNext(); i++) {
            Charge claim = accounts.next();
            sent.addAll(lanes.of(claim.account()).writeBack(claim));
        }
        return CompletableFuture.allOf(sent.toArray(PendingRequest[]::new));
    }

    /** Until the next step. While part of a Cluster is down, each pass looks through that part's shares in vain. */
    long pause() {
        return accounts.hasNext() ? 0 : INTERVAL * (lanes.isAnyUp() && !lanes.areAllUp() ? 5 : 1);
    }
}
