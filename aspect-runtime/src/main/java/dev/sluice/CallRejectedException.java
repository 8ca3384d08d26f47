package dev.sluice;

import java.time.Duration;

/** Thrown by Sluice in place of a call's result. It has no stack trace, and never mentions the call's key. */
public abstract class CallRejectedException extends RuntimeException {

    /** The value of {@link #retryAfter} when waiting cannot help, as when a call costs more than the whole quota. */
    public static final Duration NEVER = Duration.ofNanos(Long.MAX_VALUE);

    private static final long serialVersionUID = 1L;

    private final String name;
    private final Duration retryAfter;

    CallRejectedException(String name, Duration retryAfter) {
        super(null, null, false, false);
        this.name = name;
        this.retryAfter = retryAfter;
    }

    /** The name of the limit or breaker that rejected the call. */
    public String name() {
        return name;
    }

    /** How long to wait before trying again, or {@link #NEVER} if waiting cannot help. */
    public Duration retryAfter() {
        return retryAfter;
    }

    /** The HTTP status code for this rejection, such as 429. */
    public abstract int status();

    /** Why the call was rejected, in a message that is safe to show to a client. */
    public abstract String reason();

    @Override
    public String getMessage() {
        return name + ": " + reason();
    }
}
