package dev.sluice.internal.redis;

import dev.sluice.internal.store.StoreRequest;
import dev.sluice.internal.store.Verdict;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A request on its way to Redis, and the future of its verdict. Its fields are set under its sender's lock. */
final class PendingRequest extends CompletableFuture<Verdict> {
    final StoreRequest request;

    /** What is sent to Redis: the request itself, or a peek at its keys while Redis is read-only. */
    StoreRequest redisRequest;

    private boolean onlyPeeks;

    /** Whether the request writes back usage from an outage, rather than serving a call. */
    boolean writesBack;

    /** Whether it must reach Redis after every earlier request, and not only after those for its keys. */
    boolean followsAll;

    /** The sender's tick at which the call began to wait. */
    long startTick;

    /** The verdict, set by the reply's thread and held back until the whole replay agrees with the script. */
    @Nullable
    Verdict replayed;

    PendingRequest(StoreRequest request) {
        this.request = request;
        this.redisRequest = request;
    }

    boolean onlyPeeks() {
        return onlyPeeks;
    }

    void peekOnly() {
        redisRequest = StoreRequest.peek(request.charges());
        onlyPeeks = true;
    }

    /** Lets the outage store decide, unless already complete. {@code mayHaveRun}: Redis may have applied it. */
    void decideLocally(OutageStore outageStore, boolean mayHaveRun) {
        if (isDone()) {
            return;
        }
        // A reset gets only one more try, since an ACL may deny it for ever.
        boolean repeatable = request.isIdempotent() && !(writesBack && request.kind() == StoreRequest.Kind.RESET);
        boolean unsent = !mayHaveRun || onlyPeeks() || repeatable;
        var unused = (writesBack ? outageStore.takeBack(request, unsent) : outageStore.submit(request, unsent))
                .handle((verdict, failure) -> failure == null ? complete(verdict) : completeExceptionally(failure));
    }
}
