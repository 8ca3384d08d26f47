package dev.sluice.internal.config.expression;

import dev.sluice.internal.engine.Throwables;
import dev.sluice.internal.engine.pipeline.Terms;
import java.math.BigDecimal;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Converts the value of a cost expression to permits. The value may come from a client, so it can be malformed. */
record CostExpression(Function<Call, @Nullable Object> expression) implements ToLongFunction<Call> {

    /** Parsing a BigDecimal takes time quadratic in the length of its text. */
    private static final int MAX_LENGTH = 1000;

    @Override
    public long applyAsLong(Call call) {
        try {
            return permits(expression.apply(call));
        } catch (RuntimeException e) {
            // SpEL wraps the NumberFormatException when it converts a header for a method's numeric parameter.
            if (Throwables.causes(e).anyMatch(NumberFormatException.class::isInstance)) {
                return Terms.INVALID_COST;
            }
            throw e;
        }
    }

    /** Rounded up, so that a small cost is never free. */
    private static long permits(@Nullable Object cost) {
        if (cost instanceof Integer || cost instanceof Long) {
            return ((Number) cost).longValue();
        }
        if (cost instanceof Optional<?> optional) {
            return permits(optional.orElse(null));
        }
        String text = cost == null ? null : cost.toString().strip();
        if (text == null || text.length() > MAX_LENGTH) {
            return Terms.INVALID_COST;
        }
        BigDecimal number = new BigDecimal(text);
        return number.signum() > 0 ? Math.max(1, (long) Math.ceil(number.doubleValue())) : number.signum();
    }
}
