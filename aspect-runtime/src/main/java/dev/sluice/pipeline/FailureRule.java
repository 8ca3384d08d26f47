package dev.sluice.pipeline;

import dev.sluice.CallTimeoutException;
import dev.sluice.breaker.Breaker;
import java.util.BitSet;
import java.util.List;

/**
 * What an outcome says about the health of what was called.
 *
 * @param recorded if there are any, the only exceptions that are failures
 */
public record FailureRule(BitSet statuses, List<Class<?>> recorded, List<Class<?>> ignored) {

    Breaker.Result judge(Outcome outcome) {
        Throwable cause = outcome.exception() == null ? null : Outcome.unwrapped(outcome.exception());
        if (cause instanceof CallTimeoutException) {
            return Breaker.Result.FAILURE;
        }
        if (outcome.refused() || (cause != null && isAny(cause, ignored))) {
            return Breaker.Result.IGNORED;
        }
        boolean failed = (cause != null && !recorded.isEmpty())
                ? isAny(cause, recorded)
                : statuses.get(outcome.status()) || (cause != null && outcome.status() >= 500);
        return failed ? Breaker.Result.FAILURE : Breaker.Result.SUCCESS;
    }

    private static boolean isAny(Throwable exception, List<Class<?>> types) {
        return types.stream().anyMatch(type -> type.isInstance(exception));
    }
}
