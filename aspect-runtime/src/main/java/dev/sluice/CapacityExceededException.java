package dev.sluice;

import java.time.Duration;

/** This instance cannot take the call now, through no fault of the caller. */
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
