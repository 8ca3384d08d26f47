package dev.sluice.pipeline;

import dev.sluice.annotation.Algorithm;
import dev.sluice.store.Claim;
import dev.sluice.store.Request;
import dev.sluice.store.Store;
import dev.sluice.store.Verdict;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;

/** Holds calls until their turn or a permit comes, without a thread, and bounds how many it holds. */
public final class WaitingRoom {

    private final Semaphore threads;
    private final Semaphore calls;
    private final Timer timer;

    /** Runs a task after a delay in microseconds. */
    public interface Timer {
        void after(long delay, Runnable task);
    }

    public WaitingRoom(int maxThreads, int maxCalls, Timer timer) {
        this.threads = new Semaphore(maxThreads);
        this.calls = new Semaphore(maxCalls);
        this.timer = timer;
    }

    /** Completes when the call may run or is refused. Each claim's patience is how long its limit lets it wait. */
    CompletableFuture<Verdict> acquire(
            Store store, List<Claim> claims, boolean blocking, CompletableFuture<Void> abandoned, LongConsumer waits) {

        // The seat is taken first, so that nobody is charged for a turn they are not allowed to wait for.
        Semaphore seats = blocking ? threads : calls;
        if (!seats.tryAcquire()) {
            return store.submit(Request.acquire(after(Claim.PATIENT, claims)));
        }
        CompletableFuture<Verdict> result = new CompletableFuture<>();
        var unused = abandoned.thenRun(() -> result.cancel(false));
        ask(store, claims, result, (delay, task) -> {
            waits.accept(delay);
            timer.after(delay, task);
        });
        return result.whenComplete((verdict, failure) -> seats.release());
    }

    private static void ask(Store store, List<Claim> claims, CompletableFuture<Verdict> result, Timer timer) {
        if (result.isDone()) {
            return;
        }
        var unused = store.submit(Request.acquire(claims)).whenComplete((verdict, failure) -> {
            if (failure != null) {
                result.completeExceptionally(failure);
            } else if (verdict.turn() > 0) {
                timer.after(verdict.turn(), () -> result.complete(verdict));
            } else if (!verdict.allowed() && isWorthWaiting(claims, verdict)) {
                // At least a millisecond is counted, so that the tries are bounded however short the waits.
                List<Claim> later = after(Math.max(1000, verdict.retryAfter()), claims);
                timer.after(verdict.retryAfter(), () -> ask(store, later, result, timer));
            } else {
                result.complete(verdict);
            }
        });
    }

    /** A leaky bucket's calls wait inside it, never for room in it. */
    private static boolean isWorthWaiting(List<Claim> claims, Verdict verdict) {
        return IntStream.range(0, claims.size())
                .filter(i -> !verdict.standings().get(i).fits())
                .mapToObj(claims::get)
                .allMatch(claim -> claim.quota().algorithm() != Algorithm.LEAKY_BUCKET
                        && verdict.retryAfter() <= claim.patience());
    }

    private static List<Claim> after(long waited, List<Claim> claims) {
        return claims.stream()
                .map(claim ->
                        new Claim(claim.quota(), claim.account(), claim.cost(), Math.max(0, claim.patience() - waited)))
                .toList();
    }
}
