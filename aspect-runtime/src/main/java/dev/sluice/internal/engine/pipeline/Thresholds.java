package dev.sluice.internal.engine.pipeline;

import dev.sluice.SluiceListener;
import dev.sluice.annotation.Algorithm;
import dev.sluice.internal.store.Balance;
import dev.sluice.internal.store.Charge;
import dev.sluice.internal.store.Cycle;
import dev.sluice.internal.store.Micros;
import dev.sluice.internal.store.Quota;
import dev.sluice.internal.store.Receipt;
import dev.sluice.internal.store.Scheduler;
import dev.sluice.internal.store.SharedStore;
import dev.sluice.internal.store.Store;
import dev.sluice.internal.store.StoreRequest;
import dev.sluice.internal.store.UsageKey;
import dev.sluice.internal.store.Verdict;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Tells the listener when a key's usage reaches a percentage in {@code notify-at}.
 *
 * <p>Only one charge sees the usage cross a percentage. That is not enough for a fixed window, which must report once
 * despite refunds and changes of quota, nor for calls that settle late, several of which may read the same usage. There,
 * each charge at or above the percentage asks for the period's one {@linkplain Quota#notice notice}, and the charge that
 * gets it reports. A key that is charged during an outage is looked at again afterwards, since it may be used up by then
 * and never be charged again.
 */
public final class Thresholds {
    /** Longer than the second for which other instances remember that a notice was refused. */
    private static final long RETRY = 3 * Micros.SECOND / 2;

    /** A key that is given up, or that finds no room, is reported at its next charge. */
    private static final long MOST_RETRIES = Micros.DAY / RETRY;

    private static final int MOST_POSTPONED = 10_000;

    private record ChargedKey(String name, String key, Charge charge) {
        Quota quota() {
            return charge.quota();
        }

        long permitsAt(int percent) {
            return -Math.floorDiv(-quota().capacity() * percent, 100);
        }
    }

    private final Store store;
    private final Scheduler scheduler;
    private final SluiceListener listener;
    private final Executor workers;
    private final Map<UsageKey, ChargedKey> postponed = new ConcurrentHashMap<>();

    /** @param workers runs the listener if the store answers on a thread of its own */
    Thresholds(Store store, Scheduler scheduler, SluiceListener listener, Executor workers) {
        this.store = store;
        this.scheduler = scheduler;
        this.listener = listener;
        this.workers = workers;
    }

    /** @param after the balance with the charge in it */
    public void check(Limit<?> limit, String key, Charge charge, CompletableFuture<Balance> after) {
        // Even a full refund can raise the settled usage, if its reservation was from the window before.
        if ((charge.cost() > 0 || charge.marksUnsettled())
                && !charge.quota().options().notifyAt().isEmpty()) {
            ChargedKey charged = new ChargedKey(limit.name(), key, charge);
            // The balance at admission is out of date by now, and includes other calls' reservations.
            whenKnown(charge.marksUnsettled() ? settledUsage(charged) : after, (balance, failure) -> {
                if (balance != null) {
                    check(charged, balance.used());
                }
            });
        }
    }

    private void check(ChargedKey charged, long used) {
        boolean needsNotice = charged.quota().algorithm() == Algorithm.FIXED_WINDOW || charged.charge.marksUnsettled();
        if (needsNotice && isInOutage()) {
            postpone(charged);
            return;
        }
        for (int percent : charged.quota().options().notifyAt()) {
            long threshold = charged.permitsAt(percent);
            if (used >= threshold && needsNotice) {
                withDate(charged, dated -> claim(charged, dated.notice(percent), percent));
            } else if (used >= threshold && used - charged.charge.cost() < threshold) {
                // Take the notice too, so that a call that settles late does not report the same rise.
                var unused = takeNotice(charged.charge.under(charged.quota().notice(percent), 1));
                listener.onThreshold(charged.name, charged.key, percent);
            }
        }
    }

    /** A call without a billing date counts in the key's own window, so its notice must end when that does. */
    private void withDate(ChargedKey charged, Consumer<Quota> action) {
        Quota quota = charged.quota();
        if (!quota.options().cycle().equals(Cycle.UNKNOWN)) {
            action.accept(quota);
            return;
        }
        ask(charged, settledUsage(charged), balance -> {
            if (balance.receipt() instanceof Receipt.Position now) {
                Instant end = Instant.EPOCH.plus(now.at() + balance.fullReset(), ChronoUnit.MICROS);
                action.accept(quota.startingOn(
                        LocalDate.ofInstant(end, quota.options().zone())));
            } else {
                postpone(charged);
            }
        });
    }

    /** The charge may be from the window before, or from before a reset, so the usage is read again. */
    private void claim(ChargedKey charged, Quota notices, int percent) {
        Charge notice = charged.charge.under(notices, 1);
        ask(charged, takeNotice(notice), claim -> {
            if (claim.fits()) {
                ask(charged, settledUsage(charged), usage -> {
                    if (usage.used() >= charged.permitsAt(percent)) {
                        listener.onThreshold(charged.name, charged.key, percent);
                    } else {
                        var unused = store.submit(StoreRequest.refund(notice, claim.receipt()));
                        postpone(charged);
                    }
                });
            }
        });
    }

    private CompletableFuture<Balance> takeNotice(Charge notice) {
        return store.submit(StoreRequest.acquire(List.of(notice))).thenApply(Verdict::first);
    }

    private void postpone(ChargedKey charged) {
        UsageKey usageKey = charged.charge.usageKey();
        if (postponed.size() < MOST_POSTPONED && postponed.put(usageKey, charged) == null) {
            retry(usageKey, MOST_RETRIES);
        }
    }

    private void retry(UsageKey usageKey, long retriesLeft) {
        scheduler.after(RETRY, () -> {
            if (isInOutage() && retriesLeft > 0) {
                retry(usageKey, retriesLeft - 1);
                return;
            }
            ChargedKey charged = postponed.remove(usageKey);
            if (charged != null && retriesLeft > 0) {
                workers.execute(() -> ask(charged, settledUsage(charged), usage -> check(charged, usage.used())));
            }
        });
    }

    private boolean isInOutage() {
        return store instanceof SharedStore shared && !shared.isAvailable();
    }

    /** The key's balance now, without the permits that calls in progress have only reserved. */
    private CompletableFuture<Balance> settledUsage(ChargedKey charged) {
        List<Charge> both = List.of(
                charged.charge.withCost(0), charged.charge.under(charged.quota().unsettled(), 0));
        return store.submit(StoreRequest.peek(both))
                .thenApply(verdict -> verdict.first()
                        .withUsed(verdict.first().used()
                                - verdict.balances().get(1).used()));
    }

    private void ask(ChargedKey charged, CompletableFuture<Balance> answer, Consumer<Balance> action) {
        whenKnown(answer, (balance, failure) -> {
            if (balance != null) {
                action.accept(balance);
            } else {
                postpone(charged);
            }
        });
    }

    private void whenKnown(
            CompletableFuture<Balance> answer, BiConsumer<@Nullable Balance, @Nullable Throwable> action) {
        var unused = answer.isDone() ? answer.whenComplete(action) : answer.whenCompleteAsync(action, workers);
    }
}
