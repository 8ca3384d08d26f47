package dev.sluice.internal.redis;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/**
 * Exchanges resets with the other instances through Redis, so that none keeps refusing a key in an outage, or writes
 * its usage back, after another has reset it. Exchanges run one after another; this object's lock guards the outbox.
 */
final class ResetBroadcast {
    /** Sent in place of a key's name: any key may have been reset, at an unknown time. */
    static final String ANY_KEY = "*";

    private static final int MAX_PER_POST = 1000;
    private static final int MAX_IN_OUTBOX = 20_000;

    private final Set<String> outbox = new HashSet<>();
    private volatile String lastSeenCount = "";
    private CompletableFuture<Void> exchanging = CompletableFuture.completedFuture(null);

    void publish(String name, long time) {
        queue(List.of(time + ":" + name));
    }

    private synchronized void queue(List<String> resets) {
        outbox.addAll(resets);
        if (outbox.size() > MAX_IN_OUTBOX) {
            outbox.clear();
            outbox.add("0:" + ANY_KEY);
        }
    }

    /** Posts the outbox, and gives the listener the name in Redis and the reset time of each key received. */
    CompletableFuture<Void> exchange(MaintenanceScripts scripts, BiConsumer<String, Long> listener) {
        CompletableFuture<Void> done = new CompletableFuture<>();
        CompletableFuture<Void> earlier;
        synchronized (this) {
            earlier = exchanging;
            exchanging = done;
        }
        return earlier.thenCompose(ready -> send(scripts, listener))
                .whenComplete((sent, failure) -> done.complete(null));
    }

    private CompletableFuture<Void> send(MaintenanceScripts scripts, BiConsumer<String, Long> listener) {
        List<String> own;
        synchronized (this) {
            own = outbox.stream().limit(MAX_PER_POST).toList();
            own.forEach(outbox::remove);
        }
        return scripts.resets(lastSeenCount, String.join(" ", own))
                .thenAccept(reply -> receive(reply, listener))
                .whenComplete((done, failure) -> {
                    if (failure != null) {
                        queue(own);
                    }
                });
    }

    private void receive(List<String> reply, BiConsumer<String, Long> listener) {
        lastSeenCount = reply.get(0);
        reply.stream()
                .skip(1)
                .flatMap(post -> Stream.of(post.split(" ")))
                .map(resets -> resets.split(":", 2))
                .forEach(parts -> listener.accept(parts[1], Long.parseLong(parts[0])));
    }
}
