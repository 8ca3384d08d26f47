package dev.sluice;

/** Passed to a fallback when the call did not throw, but responded with a status that counts as a failure. */
public final class FailedResponseException extends RuntimeException {

    private static final long serialVersionUID = 1L;

    private final int status;

    public FailedResponseException(int status) {
        super("The call answered " + status, null, false, false);
        this.status = status;
    }

    /** The HTTP status code that the call responded with. */
    public int status() {
        return status;
    }
}
