package dev.sluice.redis;

import static java.util.Objects.requireNonNull;

import dev.sluice.annotation.Algorithm;
import dev.sluice.store.Claim;
import dev.sluice.store.Request;
import dev.sluice.store.Standing;
import dev.sluice.store.Store;
import dev.sluice.store.Verdict;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * Decides a request whose claims lie in different cluster slots, which no one script can touch. It charges slot by
 * slot, and at a refusal refunds what it charged: briefly stricter than all or none, and never looser.
 */
final class AcrossSlots {

    private final Store store;
    private final Store standby;
    private final Request request;
    private final Map<Claim, Standing> standings = new ConcurrentHashMap<>();

    /** Whether one slot has kept the call waiting in vain. No other may. */
    private volatile boolean stalled;

    AcrossSlots(Store store, Store standby, Request request) {
        this.store = store;
        this.standby = standby;
        this.request = request;
    }

    CompletableFuture<Verdict> submit(Collection<List<Claim>> slots) {
        // Last goes what a refund cannot always undo: a block that was started, or a leaky turn.
        List<List<Claim>> ordered = slots.stream()
                .sorted(Comparator.comparing(slot -> slot.stream().anyMatch(AcrossSlots::isHardToUndo)))
                .toList();
        CompletableFuture<Void> done = request.kind() == Request.Kind.PEEK ? peek(ordered) : charge(ordered, 0);
        return done.thenApply(all -> {
            List<Standing> inOrder = request.claims().stream()
                    .map(claim -> requireNonNull(standings.get(claim)))
                    .toList();
            return new Verdict(inOrder.stream().allMatch(Standing::fits), inOrder);
        });
    }

    private static boolean isHardToUndo(Claim claim) {
        return claim.quota().blockFor() > 0 || claim.quota().algorithm() == Algorithm.LEAKY_BUCKET;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The nested future is composed at once.
    private CompletableFuture<Void> charge(List<List<Claim>> slots, int next) {
        if (next == slots.size()) {
            return CompletableFuture.completedFuture(null);
        }
        return ask(Request.acquire(slots.get(next)))
                .handle((verdict, failure) -> {
                    if (failure == null && verdict.allowed()) {
                        return charge(slots, next + 1);
                    }
                    // The slots not reached still have a say in how long to wait.
                    CompletableFuture<Void> rest = failure != null
                            ? CompletableFuture.failedFuture(failure)
                            : peek(slots.subList(next + 1, slots.size()));
                    CompletableFuture<Void> refunded = refund(slots.subList(0, next));
                    return stalled ? rest : CompletableFuture.allOf(refunded, rest);
                })
                .thenCompose(step -> step);
    }

    private CompletableFuture<Void> refund(List<List<Claim>> slots) {
        return all(slots.stream()
                .flatMap(List::stream)
                .map(claim -> Request.refund(
                        claim, requireNonNull(standings.get(claim)).receipt())));
    }

    private CompletableFuture<Void> peek(List<List<Claim>> slots) {
        return all(slots.stream().map(Request::peek));
    }

    private CompletableFuture<Void> all(Stream<Request> parts) {
        return CompletableFuture.allOf(parts.map(this::ask).toArray(CompletableFuture<?>[]::new));
    }

    private CompletableFuture<Verdict> ask(Request part) {
        CompletableFuture<Verdict> answer =
                (stalled && part.kind() != Request.Kind.REFUND ? standby : store).submit(part);
        boolean waits = !answer.isDone();
        return answer.whenComplete((verdict, failure) -> {
                    if (waits
                            && (failure != null
                                    || verdict.standings().get(0).receipt().local())) {
                        stalled = true;
                    }
                })
                .thenApply(verdict -> {
                    for (int i = 0; i < part.claims().size(); i++) {
                        standings.put(part.claims().get(i), verdict.standings().get(i));
                    }
                    return verdict;
                });
    }
}
