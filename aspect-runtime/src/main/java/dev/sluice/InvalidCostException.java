package dev.sluice;

/** What a limit's {@code cost} gave for the call is missing, negative or not a number. No fallback answers it. */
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
