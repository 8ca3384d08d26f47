package dev.sluice.internal.redis;

import dev.sluice.internal.store.StoreRequest;
import dev.sluice.internal.store.Verdict;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A request on its way to Redis, and the future of its verdict. */
final class PendingRequest extends CompletableFuture<Verdict> {
    final StoreRequest request;

    /** What Redis is asked: the request, or only a look at its accounts while Redis cannot write. */
    StoreRequest asked;

    private boolean onlyPeeks;

    /** Whether it comes from the standby, and not from a caller. */
    boolean writesBack;

    /** Its lane's tick at which its caller began to wait. */
    long since;

    /** Held back until the whole batch has been replayed, and agrees with the script. */
    @Nullable
    Verdict replayed;

    PendingRequest(StoreRequest request) {
        this.request = request;
        this.asked = request;
    }

    boolean onlyPeeks() {
        return onlyPeeks;
    }

    void peekOnly() {
        asked = StoreRequest.peek(request.charges());
        onlyPeeks = true;
    }

    /**
     * Lets the standby decide, unless the verdict is already in.
     *
     * @param mayHaveRun whether Redis may have carried out what it was asked
     */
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
