package dev.sluice.internal.config.expression;

import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One invocation of an entry point: everything that an expression can read.
 *
 * @param inContext adds the Reactor context of the call's subscriber to a publisher that an expression returned
 */
@SuppressWarnings("ArrayRecordComponent") // Calls are never compared, and a list around the array costs time.
public record Call(@Nullable Object[] arguments, RequestView request, UnaryOperator<Object> inContext) {
    public Call(@Nullable Object[] arguments, RequestView request) {
        this(arguments, request, UnaryOperator.identity());
    }

    /** This call, for expressions that may run after its request has ended. */
    public Call retained() {
        return new Call(arguments, request.retained(), inContext);
    }
}
