package dev.sluice.internal.engine.pipeline;

import dev.sluice.SluiceListener;
import dev.sluice.annotation.Algorithm;
import dev.sluice.internal.store.Balance;
import dev.sluice.internal.store.Charge;
import dev.sluice.internal.store.Quota;
import dev.sluice.internal.store.Store;
import dev.sluice.internal.store.StoreRequest;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/**
 * Tells the listener when a key's usage reaches a percentage in {@code notify-at}.
 *
 * <p>Only one charge sees the usage cross a percentage. But refunds can make a fixed window cross it again, and a lowered
 * quota or an outage can hide the crossing. So there, each charge at or above it asks for the window's one
 * {@linkplain Quota#notice notice}, and the charge that gets it reports.
 *
 * @param workers runs the listener if the store answers on a thread of its own
 */
public record Thresholds(Store store, SluiceListener listener, Executor workers) {

    /** @param after the balance with the charge in it */
    public void check(Limit<?> limit, String key, Charge charge, CompletableFuture<Balance> after) {
        if (charge.cost() > 0 && !charge.quota().extras().notifyAt().isEmpty()) {
            whenKnown(after, balance -> check(limit.name(), key, charge, balance.used()));
        }
    }

    private void check(String name, String key, Charge charge, long used) {
        Quota quota = charge.quota();
        for (int percent : quota.extras().notifyAt()) {
            long threshold = -Math.floorDiv(-quota.capacity() * percent, 100);
            if (used >= threshold && quota.algorithm() == Algorithm.FIXED_WINDOW) {
                whenKnown(
                        store.submit(StoreRequest.acquire(List.of(charge.under(quota.notice(percent), 1)))), notice -> {
                            if (notice.allowed()) {
                                listener.onThreshold(name, key, percent);
                            }
                        });
            } else if (used >= threshold && used - charge.cost() < threshold) {
                listener.onThreshold(name, key, percent);
            }
        }
    }

    private <T> void whenKnown(CompletableFuture<T> answer, Consumer<T> action) {
        var unused = answer.isDone() ? answer.thenAccept(action) : answer.thenAcceptAsync(action, workers);
    }
}
