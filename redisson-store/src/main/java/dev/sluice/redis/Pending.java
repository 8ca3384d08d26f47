package dev.sluice.redis;

import dev.sluice.store.Request;
import dev.sluice.store.Verdict;
import java.util.concurrent.CompletableFuture;

/** A request on its way to Redis, and the future of its verdict. */
final class Pending extends CompletableFuture<Verdict> {

    final Request request;

    Pending(Request request) {
        this.request = request;
    }
}
