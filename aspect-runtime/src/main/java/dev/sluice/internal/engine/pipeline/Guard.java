package dev.sluice.internal.engine.pipeline;

import dev.sluice.internal.engine.breaker.CircuitProtection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The limits and the breaker of one entry point.
 *
 * @param <C> the entry point's type of call, which only the functions in {@link Limit.Terms} read
 * @param needsUser whether an expression reads {@code user}, which a reactive request must look up first
 */
public record Guard<C>(List<Limit<C>> limits, @Nullable CircuitProtection protection, boolean needsUser) {

    public static <C> Guard<C> of(List<Limit<C>> limits) {
        return new Guard<>(limits, null, false);
    }
}
