package dev.sluice;

import java.time.Duration;

/** The call did not answer within its breaker's timeout. Unlike a refusal, it is a failure. */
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
