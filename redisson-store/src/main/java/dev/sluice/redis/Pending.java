package dev.sluice.redis;

import dev.sluice.store.Request;
import dev.sluice.store.Store;
import dev.sluice.store.Verdict;
import java.util.concurrent.CompletableFuture;

/** A request on its way to Redis, and the future of its verdict. */
final class Pending extends CompletableFuture<Verdict> {

    final Request request;

    Pending(Request request) {
        this.request = request;
    }

    /** Lets another store decide, unless the verdict is already in. */
    void follow(Store other) {
        if (!isDone()) {
            var unused = other.submit(request)
                    .handle((verdict, failure) -> failure == null ? complete(verdict) : completeExceptionally(failure));
        }
    }
}
