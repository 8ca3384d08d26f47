package dev.sluice;

/** What a fallback is given when the call did not throw, but answered with a status that counts as a failure. */
public final class FailedResponseException extends RuntimeException {

    private static final long serialVersionUID = 1L;

    private final int status;

    public FailedResponseException(int status) {
        super("The call answered " + status, null, false, false);
        this.status = status;
    }

    /** The HTTP status of the answer. */
    public int status() {
        return status;
    }
}
