package dev.sluice.redis;

import static java.util.Objects.requireNonNull;

import dev.sluice.store.Account;
import dev.sluice.store.Claim;
import dev.sluice.store.Request;
import dev.sluice.store.Standing;
import dev.sluice.store.Verdict;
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
 * Decides a request whose claims lie in different cluster slots, which no one script can touch. It looks at every slot
 * first, so a call that does not fit charges nothing. It then charges slot by slot, and if another call took the room
 * meanwhile, refunds what it charged: briefly stricter than all or none, and never looser.
 */
final class AcrossSlots {
    private final Function<Account, Lane> lanes;
    private final Standby standby;
    private final RefusalMemory memory;
    private final Request request;
    private final Map<Account, Standing> standings = new ConcurrentHashMap<>();

    /** The lanes' ticks that the call has waited. All its steps share one deadline. */
    private final AtomicLong waited = new AtomicLong();

    /** Whether one slot has kept the call waiting in vain. No other may. */
    private volatile boolean stalled;

    AcrossSlots(Function<Account, Lane> lanes, Standby standby, RefusalMemory memory, Request request) {
        this.lanes = lanes;
        this.standby = standby;
        this.memory = memory;
        this.request = request;
    }

    CompletableFuture<Verdict> submit(Collection<List<Claim>> slots) {
        return all(slots.stream().map(Request::peek))
                .thenCompose(seen -> request.kind() == Request.Kind.ACQUIRE ? charge(ordered(slots), 0) : done())
                .thenApply(charged -> verdict());
    }

    private Verdict verdict() {
        List<Standing> inOrder = request.claims().stream().map(this::standing).toList();
        return new Verdict(inOrder.stream().allMatch(Standing::fits), inOrder);
    }

    /**
     * First the slot that is likeliest to refuse. One that has just done so is still asked, which usually takes no round
     * trip, since a refusal can change a bucket's pace. Last goes a leaky turn, which a refund cannot always undo.
     */
    private List<List<Claim>> ordered(Collection<List<Claim>> slots) {
        return slots.stream()
                .sorted(Comparator.<List<Claim>, Boolean>comparing(slot ->
                                slot.stream().allMatch(claim -> standing(claim).fits()))
                        .thenComparing(slot ->
                                slot.stream().anyMatch(claim -> claim.quota().delaysCalls()))
                        .thenComparingLong(slot ->
                                slot.stream().mapToLong(this::callsLeft).min().orElseThrow()))
                .toList();
    }

    private long callsLeft(Claim claim) {
        return claim.cost() == 0 ? Long.MAX_VALUE : standing(claim).remaining() / claim.cost();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The nested future is composed at once.
    private CompletableFuture<Void> charge(List<List<Claim>> slots, int next) {
        if (next == slots.size()) {
            // What cannot be refunded is charged only now that the call is certain to pass.
            return all(request.claims().stream()
                    .filter(AcrossSlots::isIrreversible)
                    .map(Request::adjust));
        }
        List<Claim> claims = slots.get(next).stream()
                .map(claim -> isIrreversible(claim) ? claim.withCost(0) : claim)
                .toList();
        return ask(Request.acquire(claims))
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

    private static boolean isIrreversible(Claim claim) {
        return !claim.quota().isRefundable() && claim.cost() > 0;
    }

    private CompletableFuture<Void> refund(List<List<Claim>> slots) {
        return all(slots.stream()
                .flatMap(List::stream)
                .filter(claim -> claim.cost() > 0 && !isIrreversible(claim))
                .map(claim -> Request.refund(claim, standing(claim).receipt())));
    }

    private Standing standing(Claim claim) {
        return requireNonNull(standings.get(claim.account()));
    }

    private static CompletableFuture<Void> done() {
        return CompletableFuture.completedFuture(null);
    }

    private CompletableFuture<Void> all(Stream<Request> parts) {
        return CompletableFuture.allOf(parts.map(this::ask).toArray(CompletableFuture<?>[]::new));
    }

    private CompletableFuture<Verdict> ask(Request part) {
        Account first = part.claims().get(0).account();
        CompletableFuture<Verdict> answer =
                part.kind().isJudged() ? send(part) : memory.during(first, () -> send(standby.translate(part)));
        return answer.thenApply(verdict -> {
            for (int i = 0; i < part.claims().size(); i++) {
                standings.put(
                        part.claims().get(i).account(), verdict.standings().get(i));
            }
            return verdict;
        });
    }

    private CompletableFuture<Verdict> send(Request part) {
        CompletableFuture<Verdict> refusal = part.kind() == Request.Kind.ACQUIRE ? memory.recall(part) : null;
        if (refusal != null) {
            return refusal;
        }
        if (stalled && part.kind() != Request.Kind.REFUND) {
            return standby.submit(part, true);
        }
        Lane lane = lanes.apply(part.claims().get(0).account());
        Pending call = lane.submit(part, waited.get());
        boolean waits = !call.isDone();
        return call.whenComplete((verdict, failure) -> {
            waited.accumulateAndGet(lane.waited(call), Math::max);
            if (waits && lane.isDown()) {
                stalled = true;
            }
        });
    }
}
