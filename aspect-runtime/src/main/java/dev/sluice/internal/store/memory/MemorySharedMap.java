package dev.sluice.internal.store.memory;

import dev.sluice.internal.store.SharedMap;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** The {@link SharedMap} of an instance that has no shared store. This object's lock guards the entries. */
public final class MemorySharedMap implements SharedMap {

    private final Clock clock;
    private final Map<String, Entry> entries = new HashMap<>();

    public MemorySharedMap(Clock clock) {
        this.clock = clock;
    }

    @Override
    public synchronized CompletableFuture<Void> put(String subject, String text, Duration life) {
        entries.remove(subject);
        if (entries().size() >= CAPACITY) {
            return CompletableFuture.failedFuture(new IllegalStateException(CAPACITY + " orders are in force already"));
        }
        entries.put(subject, new Entry(text, clock.instant().plus(life)));
        return refresh();
    }

    @Override
    public CompletableFuture<Void> refresh() {
        return CompletableFuture.completedFuture(null);
    }

    @Override
    public synchronized Map<String, Entry> entries() {
        entries.values().removeIf(entry -> !entry.expiry().isAfter(clock.instant()));
        return Map.copyOf(entries);
    }
}
