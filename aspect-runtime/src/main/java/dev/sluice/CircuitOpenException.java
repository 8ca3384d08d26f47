package dev.sluice;

import java.time.Duration;

/** The breaker is open, or is half-open and has already let its trial calls through (status 503). */
public final class CircuitOpenException extends CallRejectedException {

    private static final long serialVersionUID = 1L;

    public CircuitOpenException(String name, Duration retryAfter) {
        super(name, retryAfter);
    }

    @Override
    public int status() {
        return 503;
    }

    @Override
    public String reason() {
        return "Calls are paused after repeated failures.";
    }
}
