package dev.sluice.redis;

import dev.sluice.store.Request;
import dev.sluice.store.Store;
import dev.sluice.store.Verdict;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A request on its way to Redis, and the future of its verdict. */
final class Pending extends CompletableFuture<Verdict> {

    final Request request;

    /** Held back until the whole batch has been replayed, and agrees with the script. */
    @Nullable
    Verdict replayed;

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
