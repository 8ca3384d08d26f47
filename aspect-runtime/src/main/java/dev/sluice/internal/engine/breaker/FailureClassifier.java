package dev.sluice.internal.engine.breaker;

import dev.sluice.CallTimeoutException;
import dev.sluice.internal.engine.Outcome;
import dev.sluice.internal.engine.Throwables;
import java.util.BitSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether a breaker counts an outcome as a success, as a failure, or not at all.
 *
 * @param recorded if given, matches the only exceptions that are failures
 * @param failedResults matches the results that are failures whatever their status
 */
public record FailureClassifier(
        BitSet statuses,
        @Nullable Predicate<Throwable> recorded,
        @Nullable Predicate<Throwable> ignored,
        @Nullable Predicate<Object> failedResults) {

    public Outcome.Kind classify(Outcome outcome) {
        Throwable cause = outcome.exception() == null ? null : Throwables.futureCause(outcome.exception());
        if (cause instanceof CallTimeoutException) {
            return Outcome.Kind.FAILURE;
        }
        if (outcome.refused() || matches(ignored, cause)) {
            return Outcome.Kind.IGNORED;
        }
        boolean failed = (cause != null && recorded != null)
                ? matches(recorded, cause)
                : statuses.get(outcome.status())
                        || (cause != null && outcome.status() >= 500)
                        || matches(failedResults, outcome.result());
        return failed ? Outcome.Kind.FAILURE : Outcome.Kind.SUCCESS;
    }

    /** An application's predicate may throw, say on a type that it did not expect. The permit must still be settled. */
    private static <T> boolean matches(@Nullable Predicate<T> predicate, @Nullable T value) {
        try {
            return predicate != null && value != null && predicate.test(value);
        } catch (RuntimeException e) {
            System.getLogger(FailureClassifier.class.getName())
                    .log(System.Logger.Level.DEBUG, "A breaker's predicate threw, so it does not match", e);
            return false;
        }
    }
}
