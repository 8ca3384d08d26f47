package dev.sluice.pipeline;

import dev.sluice.breaker.Protection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The limits and the breaker of one entry point.
 *
 * @param <C> what the entry point knows of a call. Only the limits' own functions look inside it.
 * @param needsUser whether an expression reads {@code user}, which a reactive request must look up first
 */
public record Guard<C>(List<Limit<C>> limits, @Nullable Protection protection, boolean needsUser) {

    public static <C> Guard<C> of(List<Limit<C>> limits) {
        return new Guard<>(limits, null, false);
    }
}
