package dev.sluice.internal.engine;

import org.jspecify.annotations.Nullable;

/**
 * How a call ended.
 *
 * @param status the HTTP status that corresponds to the result or exception
 * @param refused whether a nested or upstream Sluice guard refused the call, or the client was at fault (say, hung up)
 */
public record Outcome(@Nullable Object result, @Nullable Throwable exception, int status, boolean refused) {

    /** The status of a call that its caller gave up or spoilt: nginx's "client closed request". */
    public static final int CLIENT_FAULT = 499;

    public static final Outcome CANCELLED = new Outcome(null, null, CLIENT_FAULT, true);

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
