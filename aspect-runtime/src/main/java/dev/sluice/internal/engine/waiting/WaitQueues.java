package dev.sluice.internal.engine.waiting;

import static java.util.Objects.requireNonNull;

import dev.sluice.internal.store.Balance;
import dev.sluice.internal.store.Charge;
import dev.sluice.internal.store.Micros;
import dev.sluice.internal.store.Scheduler;
import dev.sluice.internal.store.Store;
import dev.sluice.internal.store.StoreRequest;
import dev.sluice.internal.store.UsageKey;
import dev.sluice.internal.store.Verdict;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Makes calls wait, without a thread, for a permit or for their turn in a leaky bucket.
 *
 * <p>A call that the store refuses joins the queue of the quota that refused it, as does every later call for that
 * quota. Only the front of a queue retries. A call leaves when it is admitted, when it cannot be admitted by its
 * deadline, or when it loses its place in the {@link WaitingCapacity}. A leaky bucket's call is charged at once and
 * then waits on a timer, so it needs a place but no queue.
 *
 * <p>This object's lock guards every change to the queues and their calls. Whatever can run other code, such as
 * submitting to the store or completing a call, is collected under the lock and run after it is released.
 */
public final class WaitQueues {
    /** The least retry-after of a call that had to stop waiting, such as one that lost a race for a permit. */
    private static final long SHORTEST_WAIT = 1000;

    /** How often a queue asks whether the calls in its way have ended, since they may run on other instances. */
    private static final long FIRST_POLL = 5000;

    private static final long SLOWEST_POLL = Micros.SECOND / 10;

    private final Store store;
    private final Scheduler scheduler;
    private final Map<WaitQueue.Id, WaitQueue> queues = new ConcurrentHashMap<>();
    private List<Runnable> afterUnlock = new ArrayList<>();

    public WaitQueues(Store store, Scheduler scheduler) {
        this.store = store;
        this.scheduler = scheduler;
    }

    /** Completes when the call may run or is refused. If the call waited, {@code waits} receives for how long. */
    public CompletableFuture<Verdict> acquire(
            List<Charge> charges, WaitingCapacity capacity, CompletableFuture<Void> abandoned, LongConsumer waits) {
        // Reserve a place first, so that a leaky bucket never charges a call that then has no place to wait.
        boolean needsPlace = WaitingCall.mayGetTurn(charges);
        if (queueFor(charges) != null || (needsPlace && !capacity.reserve())) {
            return enter(new WaitingCall(charges, capacity, scheduler.now()), this::arrive, abandoned, waits);
        }
        // Most calls never wait, and so never take the lock.
        CompletableFuture<Verdict> first = store.submit(StoreRequest.acquire(charges));
        if (first.isDone() && !first.isCompletedExceptionally() && passesAtOnce(first.join())) {
            if (needsPlace) {
                capacity.cancelReservation();
            }
            return first;
        }
        long arrival = scheduler.now();
        return first.whenComplete((verdict, failure) -> {
                    if (needsPlace && (failure != null || passesAtOnce(verdict))) {
                        capacity.cancelReservation();
                    }
                })
                .thenCompose(verdict -> passesAtOnce(verdict)
                        ? first
                        : enter(
                                new WaitingCall(charges, capacity, arrival),
                                waiter -> {
                                    if (needsPlace) {
                                        capacity.take(waiter, true);
                                    }
                                    onVerdict(waiter, verdict, false);
                                },
                                abandoned,
                                waits));
    }

    private static boolean passesAtOnce(Verdict verdict) {
        return verdict.allowed() && verdict.turn() == 0;
    }

    private @Nullable WaitQueue queueFor(List<Charge> charges) {
        return queues.isEmpty()
                ? null
                : charges.stream()
                        .filter(Charge::mayQueue)
                        .map(charge -> queues.get(WaitQueue.Id.of(charge)))
                        .filter(Objects::nonNull)
                        .findFirst()
                        .orElse(null);
    }

    private CompletableFuture<Verdict> enter(
            WaitingCall waiter,
            Consumer<WaitingCall> firstStep,
            CompletableFuture<Void> abandoned,
            LongConsumer waits) {
        locked(() -> firstStep.accept(waiter));

        var unused = abandoned.thenRun(() -> locked(() -> abandon(waiter)));
        return waiter.result.whenComplete((verdict, failure) -> {
            if (waiter.waited > 0) {
                waits.accept(waiter.waited);
            }
        });
    }

    /** A call that awaits its turn in a leaky bucket has its slots already. */
    private void abandon(WaitingCall waiter) {
        Verdict last = waiter.verdict;
        finish(waiter, () -> {
            waiter.result.cancel(false);
            if (last != null) {
                last.releaseSlots();
            }
        });
    }

    private void locked(Runnable change) {
        List<Runnable> tasks;
        synchronized (this) {
            change.run();
            tasks = afterUnlock;
            afterUnlock = new ArrayList<>();
        }
        tasks.forEach(Runnable::run);
    }

    private void arrive(WaitingCall waiter) {
        WaitQueue queue = queueFor(waiter.charges);
        if (queue == null) {
            if (WaitingCall.mayGetTurn(waiter.charges)) {

                takePlace(waiter);
            }
            submit(waiter, false);
        } else if (waiter.charges.equals(queue.refusedCharges)) {
            waiter.verdict = queue.refusal;
            waiter.verdictAt = queue.refusedAt;
            join(waiter, queue);
            refuseIfCannotWait(waiter);
        } else {
            // Peek, since the call's other limits may refuse it at once, and a refusal needs their balances.
            join(waiter, queue);
            submit(waiter, true);
        }
    }

    private void takePlace(WaitingCall waiter) {
        WaitingCall displaced = waiter.hasPlace ? null : waiter.capacity.take(waiter, false);
        if (displaced != null && displaced != waiter) {
            refuseIfCannotWait(displaced);
        }
    }

    private void join(WaitingCall waiter, WaitQueue queue) {
        if (waiter.queue != queue) {
            leaveQueue(waiter);
            waiter.queue = queue;
            queue.waiters.add(waiter);
            waiter.timer = scheduler.after(
                    queue.deadline(waiter) - scheduler.now(), () -> locked(() -> expire(waiter, queue)));
        }
        takePlace(waiter);
    }

    /** Runs at a call's deadline. A retry that is due goes first, so a permit freed just in time is still granted. */
    private void expire(WaitingCall waiter, WaitQueue queue) {
        if (queue.timer != null && queue.retryAt - scheduler.now() <= 0) {
            retryFront(queue);
        }
        refuseIfCannotWait(waiter);
    }

    /** Refuses a call that has no place, has reached its deadline, or is known to get no permit before it. */
    private void refuseIfCannotWait(WaitingCall waiter) {
        WaitQueue queue = waiter.queue;
        if (waiter.awaitingVerdict || waiter.finished) {
            return;
        }
        long now = scheduler.now();
        if (queue == null) {
            giveUpTurn(waiter, now);
        } else if (!waiter.hasPlace
                || queue.deadline(waiter) - now <= 0
                || (queue.deadline(waiter) - queue.retryAt < 0 && waiter.charges.equals(queue.refusedCharges))) {
            Verdict refusal = waiter.refusal(queue.id.usageKey(), Math.max(queue.retryAt - now, SHORTEST_WAIT), now);
            finish(waiter, () -> waiter.result.complete(refusal));
        } else {
            waiter.queued = true;
        }
    }

    /** Refunds and refuses a call that a leaky bucket has charged, but that has no place in which to await its turn. */
    private void giveUpTurn(WaitingCall waiter, long now) {
        Verdict charged = requireNonNull(waiter.verdict);
        UsageKey slowest = waiter.charges
                .get(IntStream.range(0, waiter.charges.size())
                        .filter(i -> charged.balances().get(i).turn() == charged.turn())
                        .findFirst()
                        .orElseThrow())
                .usageKey();
        Verdict refusal =
                waiter.refusal(slowest, Math.max(waiter.verdictAt + charged.turn() - now, SHORTEST_WAIT), now);
        finish(waiter, () -> {
            for (int i = 0; i < waiter.charges.size(); i++) {
                var unused = store.submit(StoreRequest.refund(
                        waiter.charges.get(i), charged.balances().get(i).receipt()));
            }
            charged.releaseSlots();
            waiter.result.complete(refusal);
        });
    }

    private void submit(WaitingCall waiter, boolean onlyPeeks) {
        waiter.awaitingVerdict = true;
        List<Charge> charges = waiter.chargesAt(scheduler.now());
        afterUnlock.add(() -> {
            var unused = store.submit(onlyPeeks ? StoreRequest.peek(charges) : StoreRequest.acquire(charges))
                    .whenComplete((verdict, failure) -> locked(() -> {
                        waiter.awaitingVerdict = false;
                        if (failure != null) {
                            finish(waiter, () -> waiter.result.completeExceptionally(failure));
                        } else if (!waiter.finished) {
                            onVerdict(waiter, verdict, onlyPeeks);
                        } else {
                            afterUnlock.add(verdict::releaseSlots);
                        }
                    }));
        });
    }

    private void onVerdict(WaitingCall waiter, Verdict verdict, boolean onlyPeeked) {
        long now = scheduler.now();
        waiter.verdict = verdict;
        waiter.verdictAt = now;
        WaitQueue queue = waiter.queue;
        Charge bottleneck = verdict.allowed() ? null : waiter.bottleneck(verdict, now);
        if (queue != null && !onlyPeeked) {
            recordVerdict(queue, waiter, verdict, now);
        }
        if (!verdict.allowed() && bottleneck == null) {
            finish(waiter, () -> waiter.result.complete(verdict));
        } else if (bottleneck != null) {
            WaitQueue next = queues.computeIfAbsent(WaitQueue.Id.of(bottleneck), WaitQueue::new);
            if (next.waiters.isEmpty()) {
                recordVerdict(next, waiter, verdict, now);
            }
            join(waiter, next);
            refuseIfCannotWait(waiter);
            scheduleRetry(next);
        } else if (onlyPeeked) {
            refuseIfCannotWait(waiter);
            scheduleRetry(requireNonNull(queue));
        } else if (verdict.turn() == 0) {
            finish(waiter, () -> waiter.result.complete(verdict));
        } else if (waiter.hasPlace) {
            leaveQueue(waiter);
            waiter.waited = (waiter.queued ? now - waiter.arrival : 0) + verdict.turn();
            waiter.timer = scheduler.after(
                    verdict.turn(), () -> locked(() -> finish(waiter, () -> waiter.result.complete(verdict))));
        } else {
            giveUpTurn(waiter, now);
        }

        if (queue != null) {
            refuseFromFront(queue);
        }
    }

    /** After a refusal, the next calls in the queue may also be known to miss their deadlines. */
    private void refuseFromFront(WaitQueue queue) {
        for (WaitingCall first = queue.first(); first != null; first = first.finished ? queue.first() : null) {
            refuseIfCannotWait(first);
        }
    }

    private static void recordVerdict(WaitQueue queue, WaitingCall waiter, Verdict verdict, long now) {
        Balance balance = verdict.balances().get(queue.chargeIndex(waiter));
        queue.permitsLeft = balance.remaining();
        queue.slotsToTry = balance.fits() ? Math.min(queue.slotsToTry + 1, queue.waiters.size()) : 1;
        // Nobody waits for a block to end, so the other calls retry at once, and are refused in turn.
        boolean retryNow = balance.fits() || balance.blockedFor() > 0;
        long longest = balance.mayFitSooner()
                ? Math.min(FIRST_POLL + (now - waiter.arrival) / 16, SLOWEST_POLL)
                : Charge.UNBOUNDED_WAIT;
        queue.retryAt = retryNow ? now : now + Math.min(balance.retryAfter(), longest);
        queue.refusedCharges = retryNow ? List.of() : waiter.charges;
        queue.refusal = verdict;
        queue.refusedAt = now;
    }

    /** Uses the timer even for a retry that is due now, so that a long queue does not make a deep stack. */
    private void scheduleRetry(WaitQueue queue) {
        WaitingCall first = queue.first();
        long now = scheduler.now();
        long time = first != null && first.charges.equals(queue.refusedCharges) && queue.retryAt - now > 0
                ? queue.retryAt
                : now;
        boolean wanted = first != null && !first.awaitingVerdict;
        if (queue.timer != null && (!wanted || queue.timerDue - time > 0 || time - now > 0)) {
            queue.timer.cancel();
            queue.timer = null;
        }
        if (wanted && queue.timer == null) {
            queue.timerDue = time;
            queue.timer = scheduler.after(time - now, () -> locked(() -> retryFront(queue)));
        }
    }

    private void retryFront(WaitQueue queue) {
        queue.front().stream().takeWhile(waiter -> !waiter.awaitingVerdict).forEach(waiter -> submit(waiter, false));
        scheduleRetry(queue);
    }

    private void leaveQueue(WaitingCall waiter) {
        WaitQueue queue = waiter.queue;
        if (waiter.timer != null) {
            waiter.timer.cancel();
        }
        if (queue == null) {
            return;
        }
        boolean wasFirst = queue.first() == waiter;
        waiter.queue = null;
        queue.waiters.remove(waiter);
        if (queue.waiters.isEmpty()) {
            queues.remove(queue.id);
        }
        if (wasFirst) {
            scheduleRetry(queue);
        }
    }

    private void finish(WaitingCall waiter, Runnable completion) {
        if (!waiter.finished) {
            waiter.finished = true;
            if (waiter.queued && waiter.waited == 0) {
                waiter.waited = scheduler.now() - waiter.arrival;
            }
            leaveQueue(waiter);
            waiter.capacity.leave(waiter);
            afterUnlock.add(completion);
        }
    }
}
