package dev.sluice.internal.engine.waiting;

import static java.util.Objects.requireNonNull;

import dev.sluice.internal.store.Balance;
import dev.sluice.internal.store.Charge;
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
 * Holds calls until their turn or a permit comes, without a thread.
 *
 * <p>A call that the store refuses joins the line for the quota that it lacks, and so does every later call for that
 * quota. Only the front of a line asks again. A call leaves when it is admitted, when it can no longer be in time, at
 * its deadline, or when it loses its seat. A leaky bucket's call is charged at once, and needs only a seat.
 *
 * <p>State changes under this object's lock. Whatever can run other code, such as asking the store or completing a
 * call, is collected meanwhile and run afterwards.
 */
public final class WaitQueues {
    /** A call that lost a race for a permit is told to wait at least this. */
    private static final long SHORTEST_WAIT = 1000;

    private final Store store;
    private final Scheduler scheduler;
    private final Map<WaitQueue.Id, WaitQueue> lines = new ConcurrentHashMap<>();
    private List<Runnable> afterwards = new ArrayList<>();

    public WaitQueues(Store store, Scheduler scheduler) {
        this.store = store;
        this.scheduler = scheduler;
    }

    /**
     * Completes when the call may run or is refused.
     *
     * @param waits is told for how long, if the call waited
     */
    public CompletableFuture<Verdict> acquire(
            List<Charge> claims, WaitingCapacity seats, CompletableFuture<Void> abandoned, LongConsumer waits) {
        // A seat comes first, so that nobody is charged for a turn they are not allowed to wait for.
        boolean needsSeat = WaitingCall.mayGetTurn(claims);
        if (lineFor(claims) != null || (needsSeat && !seats.reserve())) {
            return enter(new WaitingCall(claims, seats, scheduler.now()), this::arrive, abandoned, waits);
        }
        // Most calls never wait, and so never take the lock.
        CompletableFuture<Verdict> first = store.submit(StoreRequest.acquire(claims));
        if (first.isDone() && !first.isCompletedExceptionally() && passesAtOnce(first.join())) {
            if (needsSeat) {
                seats.cancelReservation();
            }
            return first;
        }
        long arrival = scheduler.now();
        return first.whenComplete((verdict, failure) -> {
                    if (needsSeat && (failure != null || passesAtOnce(verdict))) {
                        seats.cancelReservation();
                    }
                })
                .thenCompose(verdict -> passesAtOnce(verdict)
                        ? first
                        : enter(
                                new WaitingCall(claims, seats, arrival),
                                waiter -> {
                                    if (needsSeat) {
                                        seats.take(waiter, true);
                                    }
                                    answered(waiter, verdict, false);
                                },
                                abandoned,
                                waits));
    }

    private static boolean passesAtOnce(Verdict verdict) {
        return verdict.allowed() && verdict.turn() == 0;
    }

    private @Nullable WaitQueue lineFor(List<Charge> claims) {
        return lines.isEmpty()
                ? null
                : claims.stream()
                        .filter(Charge::mayQueue)
                        .map(claim -> lines.get(WaitQueue.Id.of(claim)))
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

        var unused = abandoned.thenRun(() -> locked(() -> finish(waiter, () -> waiter.result.cancel(false))));
        return waiter.result.whenComplete((verdict, failure) -> {
            if (waiter.waited > 0) {
                waits.accept(waiter.waited);
            }
        });
    }

    private void locked(Runnable change) {
        List<Runnable> tasks;
        synchronized (this) {
            change.run();
            tasks = afterwards;
            afterwards = new ArrayList<>();
        }
        tasks.forEach(Runnable::run);
    }

    private void arrive(WaitingCall waiter) {
        WaitQueue line = lineFor(waiter.claims);
        if (line == null) {
            if (WaitingCall.mayGetTurn(waiter.claims)) {

                seat(waiter);
            }
            ask(waiter, false);
        } else if (waiter.claims.equals(line.refused)) {
            waiter.verdict = line.refusal;
            waiter.verdictAt = line.refusedAt;
            join(waiter, line);
            review(waiter);
        } else {
            // Its other limits may refuse it at once, and a refusal needs their figures.
            join(waiter, line);
            ask(waiter, true);
        }
    }

    private void seat(WaitingCall waiter) {
        WaitingCall unseated = waiter.seated ? null : waiter.seats.take(waiter, false);
        if (unseated != null && unseated != waiter) {
            review(unseated);
        }
    }

    private void join(WaitingCall waiter, WaitQueue line) {
        if (waiter.line != line) {
            leaveLine(waiter);
            waiter.line = line;
            line.waiters.add(waiter);
            waiter.timer =
                    scheduler.after(line.deadline(waiter) - scheduler.now(), () -> locked(() -> expire(waiter, line)));
        }
        seat(waiter);
    }

    /** A call whose permit comes just at its deadline still gets it. */
    private void expire(WaitingCall waiter, WaitQueue line) {
        if (line.timer != null && line.due - scheduler.now() <= 0) {
            serve(line);
        }
        review(waiter);
    }

    /** Turns a call away if it cannot wait any longer. */
    private void review(WaitingCall waiter) {
        WaitQueue line = waiter.line;
        if (waiter.asking || waiter.gone) {
            return;
        }
        long now = scheduler.now();
        if (line == null) {
            giveUpTurn(waiter, now);
        } else if (!waiter.seated
                || line.deadline(waiter) - now <= 0
                || (line.deadline(waiter) - line.due < 0 && waiter.claims.equals(line.refused))) {
            Verdict refusal = waiter.refusal(line.id.account(), Math.max(line.due - now, SHORTEST_WAIT), now);
            finish(waiter, () -> waiter.result.complete(refusal));
        } else {
            waiter.queued = true;
        }
    }

    /** For a call that was charged for a turn, and then lost its seat. */
    private void giveUpTurn(WaitingCall waiter, long now) {
        Verdict charged = requireNonNull(waiter.verdict);
        UsageKey slowest = waiter.claims
                .get(IntStream.range(0, waiter.claims.size())
                        .filter(i -> charged.standings().get(i).turn() == charged.turn())
                        .findFirst()
                        .orElseThrow())
                .account();
        Verdict refusal =
                waiter.refusal(slowest, Math.max(waiter.verdictAt + charged.turn() - now, SHORTEST_WAIT), now);
        finish(waiter, () -> {
            for (int i = 0; i < waiter.claims.size(); i++) {
                var unused = store.submit(StoreRequest.refund(
                        waiter.claims.get(i), charged.standings().get(i).receipt()));
            }
            waiter.result.complete(refusal);
        });
    }

    private void ask(WaitingCall waiter, boolean onlyLooks) {
        waiter.asking = true;
        List<Charge> claims = waiter.claimsAt(scheduler.now());
        afterwards.add(() -> {
            var unused = store.submit(onlyLooks ? StoreRequest.peek(claims) : StoreRequest.acquire(claims))
                    .whenComplete((verdict, failure) -> locked(() -> {
                        waiter.asking = false;
                        if (failure != null) {
                            finish(waiter, () -> waiter.result.completeExceptionally(failure));
                        } else if (!waiter.gone) {
                            answered(waiter, verdict, onlyLooks);
                        }
                    }));
        });
    }

    private void answered(WaitingCall waiter, Verdict verdict, boolean onlyLooked) {
        long now = scheduler.now();
        waiter.verdict = verdict;
        waiter.verdictAt = now;
        WaitQueue line = waiter.line;
        Charge bottleneck = verdict.allowed() ? null : waiter.bottleneck(verdict, now);
        if (line != null && !onlyLooked) {
            note(line, waiter, verdict, now);
        }
        if (!verdict.allowed() && bottleneck == null) {
            finish(waiter, () -> waiter.result.complete(verdict));
        } else if (bottleneck != null) {
            WaitQueue next = lines.computeIfAbsent(WaitQueue.Id.of(bottleneck), WaitQueue::new);
            if (next.waiters.isEmpty()) {
                note(next, waiter, verdict, now);
            }
            join(waiter, next);
            review(waiter);
            wake(next);
        } else if (onlyLooked) {
            review(waiter);
            wake(requireNonNull(line));
        } else if (verdict.turn() == 0) {
            finish(waiter, () -> waiter.result.complete(verdict));
        } else if (waiter.seated) {
            leaveLine(waiter);
            waiter.waited = (waiter.queued ? now - waiter.arrival : 0) + verdict.turn();
            waiter.timer = scheduler.after(
                    verdict.turn(), () -> locked(() -> finish(waiter, () -> waiter.result.complete(verdict))));
        } else {
            giveUpTurn(waiter, now);
        }

        if (line != null) {
            reviewFront(line);
        }
    }

    /** After a refusal, the calls behind it may be known to have no chance either. */
    private void reviewFront(WaitQueue line) {
        for (WaitingCall first = line.first(); first != null; first = first.gone ? line.first() : null) {
            review(first);
        }
    }

    /** Tells a line what the store said of its quota. */
    private static void note(WaitQueue line, WaitingCall waiter, Verdict verdict, long now) {
        Balance standing = verdict.standings().get(line.position(waiter));
        line.room = standing.remaining();
        line.due = standing.fits() ? now : now + Math.min(standing.retryAfter(), Charge.PATIENT);
        line.refused = standing.fits() ? List.of() : waiter.claims;
        line.refusal = verdict;
        line.refusedAt = now;
    }

    /** Has the line served when it is due, by the timer, so that a long line does not make a deep stack. */
    private void wake(WaitQueue line) {
        WaitingCall first = line.first();
        long now = scheduler.now();
        long time = first != null && first.claims.equals(line.refused) && line.due - now > 0 ? line.due : now;
        boolean wanted = first != null && !first.asking;
        if (line.timer != null && (!wanted || line.timerDue - time > 0 || time - now > 0)) {
            line.timer.cancel();
            line.timer = null;
        }
        if (wanted && line.timer == null) {
            line.timerDue = time;
            line.timer = scheduler.after(time - now, () -> locked(() -> serve(line)));
        }
    }

    private void serve(WaitQueue line) {
        line.front().stream().takeWhile(waiter -> !waiter.asking).forEach(waiter -> ask(waiter, false));
        wake(line);
    }

    private void leaveLine(WaitingCall waiter) {
        WaitQueue line = waiter.line;
        if (waiter.timer != null) {
            waiter.timer.cancel();
        }
        if (line == null) {
            return;
        }
        boolean wasFirst = line.first() == waiter;
        waiter.line = null;
        line.waiters.remove(waiter);
        if (line.waiters.isEmpty()) {
            lines.remove(line.id);
        }
        if (wasFirst) {
            wake(line);
        }
    }

    private void finish(WaitingCall waiter, Runnable completion) {
        if (!waiter.gone) {
            waiter.gone = true;
            if (waiter.queued && waiter.waited == 0) {
                waiter.waited = scheduler.now() - waiter.arrival;
            }
            leaveLine(waiter);
            waiter.seats.leave(waiter);
            afterwards.add(completion);
        }
    }
}
