package dev.sluice.internal.redis;

import static java.util.Objects.requireNonNull;

import dev.sluice.internal.store.Balance;
import dev.sluice.internal.store.Charge;
import dev.sluice.internal.store.StoreRequest;
import dev.sluice.internal.store.UsageKey;
import dev.sluice.internal.store.Verdict;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Decides a request whose charges lie in several cluster slots, which no single script can touch. It peeks at every
 * slot first, so a call that does not fit charges nothing. It then charges slot by slot, and refunds if another call
 * took the permits meanwhile: briefly stricter than all-or-none, never looser. The steps complete on the senders'
 * threads, so the fields are thread-safe.
 */
final class CrossSlotRequest {
    private final Function<UsageKey, BatchSender> senders;
    private final OutageStore outageStore;
    private final RefusalCache refusals;
    private final StoreRequest request;
    private final Map<UsageKey, Balance> balances = new ConcurrentHashMap<>();

    /** The ticks that the call has waited so far. All its steps share one deadline. */
    private final AtomicLong waited = new AtomicLong();

    /** Set when a sender goes down while the call waits. The outage store then takes all steps but refunds. */
    private volatile boolean stalled;

    CrossSlotRequest(
            Function<UsageKey, BatchSender> senders,
            OutageStore outageStore,
            RefusalCache refusals,
            StoreRequest request) {
        this.senders = senders;
        this.outageStore = outageStore;
        this.refusals = refusals;
        this.request = request;
    }

    CompletableFuture<Verdict> submit(Collection<List<Charge>> slots) {
        return all(slots.stream().map(StoreRequest::peek))
                .thenCompose(seen -> request.kind() == StoreRequest.Kind.ACQUIRE ? charge(ordered(slots), 0) : done())
                .thenApply(charged -> verdict());
    }

    private Verdict verdict() {
        List<Balance> inOrder = request.charges().stream().map(this::balance).toList();
        return new Verdict(inOrder.stream().allMatch(Balance::fits), inOrder);
    }

    /**
     * Puts the slot that is likeliest to refuse first, and leaky buckets, which a refund cannot always undo, last. A
     * slot whose peek refused is still tried (usually in the cache), since a refusal can change a bucket's pace.
     */
    private List<List<Charge>> ordered(Collection<List<Charge>> slots) {
        return slots.stream()
                .sorted(Comparator.<List<Charge>, Boolean>comparing(slot ->
                                slot.stream().allMatch(charge -> balance(charge).fits()))
                        .thenComparing(slot ->
                                slot.stream().anyMatch(charge -> charge.quota().delaysCalls()))
                        .thenComparingLong(slot ->
                                slot.stream().mapToLong(this::callsLeft).min().orElseThrow()))
                .toList();
    }

    private long callsLeft(Charge charge) {
        return charge.cost() == 0 ? Long.MAX_VALUE : balance(charge).remaining() / charge.cost();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The nested future is composed at once.
    private CompletableFuture<Void> charge(List<List<Charge>> slots, int next) {
        if (next == slots.size()) {
            // What cannot be refunded is charged only now that the call is certain to pass.
            return all(request.charges().stream()
                    .filter(CrossSlotRequest::isIrreversible)
                    .map(StoreRequest::adjust));
        }
        List<Charge> charges = slots.get(next).stream()
                .map(charge -> isIrreversible(charge) ? charge.withCost(0) : charge)
                .toList();
        return ask(StoreRequest.acquire(charges))
                .handle((verdict, failure) -> {
                    if (failure == null && verdict.allowed()) {
                        return charge(slots, next + 1);
                    }
                    CompletableFuture<Void> refunded = refund(slots.subList(0, next));
                    return failure != null
                            ? CompletableFuture.<Void>failedFuture(failure)
                            : stalled ? done() : refunded;
                })
                .thenCompose(step -> step);
    }

    private static boolean isIrreversible(Charge charge) {
        return !charge.quota().isRefundable() && charge.cost() > 0;
    }

    private CompletableFuture<Void> refund(List<List<Charge>> slots) {
        return all(slots.stream()
                .flatMap(List::stream)
                .filter(charge -> charge.cost() > 0 && !isIrreversible(charge))
                .map(charge -> StoreRequest.refund(charge, balance(charge).receipt())));
    }

    private Balance balance(Charge charge) {
        return requireNonNull(balances.get(charge.usageKey()));
    }

    private static CompletableFuture<Void> done() {
        return CompletableFuture.completedFuture(null);
    }

    private CompletableFuture<Void> all(Stream<StoreRequest> parts) {
        return CompletableFuture.allOf(parts.map(this::ask).toArray(CompletableFuture<?>[]::new));
    }

    private CompletableFuture<Verdict> ask(StoreRequest part) {
        UsageKey first = part.charges().get(0).usageKey();
        CompletableFuture<Verdict> answer = part.kind().decidesACall()
                ? send(part)
                : refusals.bypassDuring(first, () -> send(outageStore.translate(part)));
        return answer.thenApply(verdict -> {
            for (int i = 0; i < part.charges().size(); i++) {
                balances.put(
                        part.charges().get(i).usageKey(), verdict.balances().get(i));
            }
            return verdict;
        });
    }

    private CompletableFuture<Verdict> send(StoreRequest part) {
        CompletableFuture<Verdict> refusal = part.kind() == StoreRequest.Kind.ACQUIRE ? refusals.find(part) : null;
        if (refusal != null) {
            return refusal;
        }
        if (stalled && part.kind() != StoreRequest.Kind.REFUND) {
            return outageStore.submit(part, true);
        }
        BatchSender sender = senders.apply(part.charges().get(0).usageKey());
        PendingRequest call = sender.submit(part, waited.get());
        boolean waits = !call.isDone();
        return call.whenComplete((verdict, failure) -> {
            waited.accumulateAndGet(sender.ticksWaited(call), Math::max);
            if (waits && sender.isDown()) {
                stalled = true;
            }
        });
    }
}
