package dev.sluice.internal.engine.pipeline;

import dev.sluice.internal.engine.breaker.CircuitProtection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The limits and the breaker of one entry point.
 *
 * @param <C> what the entry point knows of a call. Only the limits' own functions look inside it.
 * @param needsUser whether an expression reads {@code user}, which a reactive request must look up first
 */
public record Guard<C>(List<Limit<C>> limits, @Nullable CircuitProtection protection, boolean needsUser) {

    public static <C> Guard<C> of(List<Limit<C>> limits) {
        return new Guard<>(limits, null, false);
    }
}
