package dev.sluice.internal.config.expression;

import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * All that an expression can read of a call.
 *
 * @param inContext gives a publisher that an expression returned the context of the call's own subscriber
 */
@SuppressWarnings("ArrayRecordComponent") // Calls are never compared, and a list around the array costs time.
public record Call(@Nullable Object[] arguments, RequestView request, UnaryOperator<Object> inContext) {
    public Call(@Nullable Object[] arguments, RequestView request) {
        this(arguments, request, UnaryOperator.identity());
    }
}
