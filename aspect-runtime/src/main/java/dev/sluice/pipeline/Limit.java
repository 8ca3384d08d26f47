package dev.sluice.pipeline;

import dev.sluice.store.Quota;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One use of a limit.
 *
 * @param name its name for operators
 * @param label its name for clients, in characters that are safe in headers and JSON
 * @param key whose quota a call uses; null if the call has no key
 */
public record Limit(String name, String label, Quota quota, Function<Call, @Nullable String> key) {}
