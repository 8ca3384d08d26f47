package dev.sluice.internal.redis;

import dev.sluice.internal.redis.client.RedisErrors;
import dev.sluice.internal.store.SharedMap;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The shared map as one Redis hash, with an immutable local copy that is replaced when the version changes.
 * Readers take no lock. This object's monitor only keeps two refreshes from running at once.
 */
final class RedisSharedMap implements SharedMap {

    private record Copy(long version, Map<String, Entry> entries) {}

    private final Clock clock;
    private final RedisStatus status;
    private volatile @Nullable MaintenanceScripts scripts;
    private volatile Copy copy = new Copy(0, Map.of());
    private CompletableFuture<Void> refreshing = CompletableFuture.completedFuture(null);

    RedisSharedMap(Clock clock, RedisStatus status) {
        this.clock = clock;
        this.status = status;
    }

    void connect(MaintenanceScripts connected) {
        scripts = connected;
    }

    @Override
    public CompletableFuture<Void> put(String subject, String text, Duration life) {
        // Read first: if Redis has lost the map, the read restores it before this write starts a new version.
        return exchange("read", List.of())
                .thenCompose(current -> exchange("post", List.of(subject, text, Long.toString(life.toMillis()))))
                .exceptionallyCompose(failure ->
                        CompletableFuture.failedFuture(new IllegalStateException(RedisErrors.summary(failure))));
    }

    @Override
    public synchronized CompletableFuture<Void> refresh() {
        if (refreshing.isDone()) {
            refreshing = exchange("read", List.of())
                    .whenComplete((done, failure) -> status.backgroundTask("reads of operators' orders", failure));
        }
        return refreshing;
    }

    @Override
    public Map<String, Entry> entries() {
        Map<String, Entry> live = new HashMap<>(copy.entries);
        Instant now = clock.instant();
        live.values().removeIf(entry -> !entry.expiry().isAfter(now));
        return live;
    }

    private CompletableFuture<Void> exchange(String mode, List<String> entries) {
        MaintenanceScripts connected = scripts;
        if (connected == null) {
            return CompletableFuture.failedFuture(new IllegalStateException("Redis has not been reached"));
        }
        Copy known = copy;
        List<String> arguments = new ArrayList<>(List.of(mode, Long.toString(known.version), String.valueOf(CAPACITY)));
        arguments.addAll(entries);
        return connected.sharedMap(arguments).thenCompose(reply -> take(reply, known));
    }

    private CompletableFuture<Void> take(List<String> reply, Copy known) {
        long version = Long.parseLong(reply.get(0));
        if (version < known.version && (version > 0 || !entries().isEmpty())) {
            return restore();
        }
        if (version != known.version) {
            Map<String, Entry> entries = new HashMap<>();
            for (int i = 1; i < reply.size(); i += 3) {
                entries.put(
                        reply.get(i),
                        new Entry(reply.get(i + 1), clock.instant().plusMillis(Long.parseLong(reply.get(i + 2)))));
            }
            copy = new Copy(version, entries);
        }
        return CompletableFuture.completedFuture(null);
    }

    /** Writes the local copy back, so that a Redis that lost data does not undo operators' changes. */
    private CompletableFuture<Void> restore() {
        List<String> all = new ArrayList<>();
        entries()
                .forEach((subject, entry) -> all.addAll(List.of(
                        subject, entry.text(), Long.toString(entry.expiry().toEpochMilli() - clock.millis()))));
        return exchange("restore", all);
    }
}
