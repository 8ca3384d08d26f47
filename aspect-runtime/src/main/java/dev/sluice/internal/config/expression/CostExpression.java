package dev.sluice.internal.config.expression;

import dev.sluice.internal.engine.pipeline.Limit;
import java.math.BigDecimal;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns what a cost expression gives, which a client may have written, into permits. */
record CostExpression(Function<Call, @Nullable Object> expression) implements ToLongFunction<Call> {

    /** Parsing takes time by the square of the length. */
    private static final int LONGEST = 1000;

    @Override
    public long applyAsLong(Call call) {
        try {
            return permits(expression.apply(call));
        } catch (RuntimeException e) {
            // SpEL wraps it when a header is passed to a method that takes a number.
            if (Stream.<Throwable>iterate(e, Objects::nonNull, Throwable::getCause)
                    .anyMatch(NumberFormatException.class::isInstance)) {
                return Limit.Terms.INVALID_COST;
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
        if (text == null || text.length() > LONGEST) {
            return Limit.Terms.INVALID_COST;
        }
        BigDecimal number = new BigDecimal(text);
        return number.signum() > 0 ? Math.max(1, (long) Math.ceil(number.doubleValue())) : number.signum();
    }
}
