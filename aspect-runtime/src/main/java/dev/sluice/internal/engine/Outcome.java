package dev.sluice.internal.engine;

import org.jspecify.annotations.Nullable;

/**
 * How a call ended.
 *
 * @param status the HTTP status that stands for it
 * @param refused whether it never had its chance: Sluice refused it, further in or upstream, or its caller hung up
 */
public record Outcome(@Nullable Object result, @Nullable Throwable exception, int status, boolean refused) {

    /** How a breaker counts a call. */
    public enum Kind {
        SUCCESS,
        FAILURE,
        IGNORED
    }

    public Outcome withStatus(int other) {
        return other == status ? this : new Outcome(result, exception, other, refused);
    }
}
