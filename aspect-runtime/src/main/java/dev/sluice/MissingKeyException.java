package dev.sluice;

/** The call has no key, and the limit's {@code on-missing-key} is {@code deny} (status 403). */
public final class MissingKeyException extends CallRejectedException {

    private static final long serialVersionUID = 1L;

    public MissingKeyException(String name) {
        super(name, NEVER);
    }

    @Override
    public int status() {
        return 403;
    }

    @Override
    public String reason() {
        return "The caller is not identified.";
    }
}
