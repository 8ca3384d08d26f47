package dev.sluice;

import java.time.Duration;

/** Sluice cannot take the call now (status 503), as when too many calls are in flight or Redis is unavailable. */
public final class CapacityExceededException extends CallRejectedException {

    private static final long serialVersionUID = 1L;

    private final String reason;

    public CapacityExceededException(String name, String reason) {
        super(name, Duration.ofSeconds(1));
        this.reason = reason;
    }

    @Override
    public int status() {
        return 503;
    }

    @Override
    public String reason() {
        return reason;
    }
}
