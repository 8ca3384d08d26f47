package dev.sluice;

/** A limit's {@code cost} expression gave null, a negative number or no number (status 400). No fallback is called. */
public final class InvalidCostException extends CallRejectedException {

    private static final long serialVersionUID = 1L;

    public InvalidCostException(String name) {
        super(name, NEVER);
    }

    @Override
    public int status() {
        return 400;
    }

    @Override
    public String reason() {
        return "The cost of the call is missing, negative or not a number.";
    }
}
