package dev.sluice.pipeline;

import dev.sluice.annotation.Algorithm;
import dev.sluice.store.Claim;
import dev.sluice.store.Request;
import dev.sluice.store.Store;
import dev.sluice.store.Verdict;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;

/** Holds calls until their turn, without a thread, and bounds how many it holds. */
public final class WaitingRoom {

    private static final Verdict UNLIMITED = new Verdict(true, List.of());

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

    /** Completes when the call may run or is refused. */
    CompletableFuture<Verdict> acquire(Store store, List<Claim> claims, boolean blocking) {
        if (claims.isEmpty()) {
            return CompletableFuture.completedFuture(UNLIMITED);
        }
        if (!mayWait(claims)) {
            return store.submit(Request.acquire(claims));
        }
        // The seat is taken first, so that nobody is charged for a turn they are not allowed to wait for.
        Semaphore seats = blocking ? threads : calls;
        if (!seats.tryAcquire()) {
            return store.submit(
                    Request.acquire(claims.stream().map(WaitingRoom::impatient).toList()));
        }
        return store.submit(Request.acquire(claims))
                .thenCompose(verdict -> after(verdict.turn(), verdict))
                .whenComplete((verdict, failure) -> seats.release());
    }

    private static boolean mayWait(List<Claim> claims) {
        for (Claim claim : claims) {
            if (claim.quota().algorithm() == Algorithm.LEAKY_BUCKET) {
                return true;
            }
        }
        return false;
    }

    private static Claim impatient(Claim claim) {
        return new Claim(claim.quota(), claim.account(), claim.cost(), 0);
    }

    private CompletableFuture<Verdict> after(long delay, Verdict verdict) {
        if (delay == 0) {
            return CompletableFuture.completedFuture(verdict);
        }
        CompletableFuture<Verdict> later = new CompletableFuture<>();
        timer.after(delay, () -> later.complete(verdict));
        return later;
    }
}
