package dev.sluice.redis;

import dev.sluice.store.Account;
import dev.sluice.store.Claim;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;

/** Gives Redis what the standby has for it, a little at a time, so that calls do not queue behind it. */
final class WriteBack {
    private static final int MOST_IN_FLIGHT = 128;
    private static final int MOST_LOOKED_AT = 2048;

    private final Standby standby;
    private final Function<Account, Lane> lanes;
    private final Supplier<CompletableFuture<Void>> news;
    private Iterator<Claim> accounts = Collections.emptyIterator();

    /** @param news fetches other instances' resets, which make older usage void */
    WriteBack(Standby standby, Function<Account, Lane> lanes, Supplier<CompletableFuture<Void>> news) {
        this.news = news;
        this.standby = standby;
        this.lanes = lanes;
    }

    /** Sends the next few accounts, and completes when Redis has them. One call at a time. */
    CompletableFuture<Void> step() {
        if (accounts.hasNext() || standby.isEmpty()) {
            return send();
        }
        return news.get().exceptionally(failure -> null).thenCompose(heard -> {
            accounts = standby.accounts();
            return send();
        });
    }

    private CompletableFuture<Void> send() {
        List<Pending> sent = new ArrayList<>();
        for (int i = 0; i < MOST_LOOKED_AT && sent.size() < MOST_IN_FLIGHT && accounts.hasNext(); i++) {
            Claim claim = accounts.next();
            sent.addAll(lanes.apply(claim.account()).writeBack(claim));
        }
        return CompletableFuture.allOf(sent.toArray(Pending[]::new));
    }

    boolean hasMore() {
        return accounts.hasNext();
    }
}
