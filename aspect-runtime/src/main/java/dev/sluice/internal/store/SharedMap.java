package dev.sluice.internal.store;

import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** Short notices that every instance reads, each until it expires. */
public interface SharedMap {

    /** The most that it holds, so that reading it stays cheap. */
    int CAPACITY = 2000;

    record Entry(String text, Instant expiry) {}

    /** Replaces the notice on a subject; with no life, removes it. Fails unless every instance can now read that. */
    CompletableFuture<Void> put(String subject, String text, Duration life);

    /** Fetches what other instances have posted. */
    CompletableFuture<Void> refresh();

    /** Those in force by their subjects, as last fetched. */
    Map<String, Entry> entries();
}
