package dev.sluice;

import java.time.Duration;

/** The call did not begin to respond within its breaker's timeout (status 504). The breaker counts a failure. */
public final class CallTimeoutException extends CallRejectedException {

    private static final long serialVersionUID = 1L;

    public CallTimeoutException(String name) {
        super(name, Duration.ZERO);
    }

    @Override
    public int status() {
        return 504;
    }

    @Override
    public String reason() {
        return "The call timed out.";
    }
}
