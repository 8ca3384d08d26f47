package dev.sluice.internal.store;

import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** A small map of expiring entries that every instance reads, such as operators' overrides. */
public interface SharedMap {

    /** The most entries allowed, so that reading the whole map stays cheap. */
    int CAPACITY = 2000;

    record Entry(String text, Instant expiry) {}

    /** Replaces an entry, or removes it if {@code life} is zero. Fails if the store does not confirm the write. */
    CompletableFuture<Void> put(String subject, String text, Duration life);

    /** Fetches the entries that other instances have written. */
    CompletableFuture<Void> refresh();

    /** The unexpired entries by subject, as last fetched. */
    Map<String, Entry> entries();
}
