package dev.sluice;

import java.time.Duration;

/** Sluice's answer in place of a call's own. It has no stack trace, and never mentions the caller's key. */
public abstract class CallRejectedException extends RuntimeException {

    /** The {@link #retryAfter} of a call that waiting cannot help. */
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

    /** How long to wait before another try, or {@link #NEVER}. */
    public Duration retryAfter() {
        return retryAfter;
    }

    /** The HTTP status that stands for it. */
    public abstract int status();

    /** The cause, in words that are fit to show a client. */
    public abstract String reason();

    @Override
    public String getMessage() {
        return name + ": " + reason();
    }
}
