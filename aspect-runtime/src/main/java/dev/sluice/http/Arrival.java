package dev.sluice.http;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a request came from.
 *
 * @param peer the address at the other end of the socket; null if it has none
 * @param forwarded the lines of the forwarded header
 */
public record Arrival(@Nullable String peer, List<String> forwarded) {}
