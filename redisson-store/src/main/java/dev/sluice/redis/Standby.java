package dev.sluice.redis;

import dev.sluice.store.Receipt;
import dev.sluice.store.Request;
import dev.sluice.store.Standing;
import dev.sluice.store.Store;
import dev.sluice.store.Verdict;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Decides in Redis's place while Redis is away. What it charges is never written back. */
final class Standby implements Store {

    private final Store local;
    private final RefusalMemory memory;

    Standby(Store local, RefusalMemory memory) {
        this.local = local;
        this.memory = memory;
    }

    @Override
    public CompletableFuture<Verdict> submit(Request request) {
        Request.Kind kind = request.kind();
        Verdict refusal = kind == Request.Kind.ACQUIRE ? memory.recallLastKnown(request) : null;
        if (refusal != null) {
            return CompletableFuture.completedFuture(refusal);
        }
        if (kind == Request.Kind.RESET) {
            memory.forget(request.claims().get(0).account());
        }
        // What Redis charged cannot be given back here.
        boolean foreign = kind == Request.Kind.REFUND && !request.receipt().local();
        return local.submit(foreign ? Request.peek(request.claims()) : request).thenApply(Standby::markedLocal);
    }

    private static Verdict markedLocal(Verdict verdict) {
        List<Standing> standings = new ArrayList<>();
        for (Standing standing : verdict.standings()) {
            Receipt receipt =
                    new Receipt(standing.receipt().at(), standing.receipt().mark(), true);
            standings.add(new Standing(
                    standing.remaining(), standing.reset(), standing.retryAfter(), standing.turn(), receipt));
        }
        return new Verdict(verdict.allowed(), standings);
    }

    @Override
    public void clear() {
        local.clear();
        memory.clear();
    }
}
