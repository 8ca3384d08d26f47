package dev.sluice.internal.gateway.tokens;

/** Guesses generously how many tokens a request will use, from its body as that arrives. Not thread-safe. */
final class RequestEstimator {

    /** A larger body is judged by its size alone. */
    static final int MAX_BYTES = 4 * 1024 * 1024;

    /** For a request that sets no maximum. Models allow far more, but reserving that would refuse small budgets. */
    private static final long DEFAULT_OUTPUT = 1024;

    private enum Field {
        MAXIMUM,
        CHOICES
    }

    private static final JsonScanner.Path<Field> PATHS = new JsonScanner.Path<Field>()
            .with(Field.MAXIMUM, "max_tokens", "max_completion_tokens", "max_output_tokens")
            .with(Field.CHOICES, "n");

    private final JsonScanner<Field> scanner = new JsonScanner<>(PATHS, this::note);
    private long size;
    private long read;
    private long maximum;
    private long choices = 1;

    /** @param announced the body's length, or -1 if that is unknown */
    RequestEstimator(long announced) {
        this.size = Math.max(0, announced);
    }

    void accept(byte[] chunk) {
        read += chunk.length;
        // Capped, so that the estimate for a long body of unknown length does not depend on its chunks.
        size = Math.max(size, Math.min(read, MAX_BYTES + 1));
        if (wantsMore()) {
            for (byte next : chunk) {
                scanner.accept(next);
            }
        }
    }

    boolean wantsMore() {
        return size <= MAX_BYTES;
    }

    long estimate() {
        if (size == 0) {
            // Such as a request for the list of models.
            return 1;
        }
        long output = wantsMore() ? (maximum > 0 ? maximum : DEFAULT_OUTPUT) * choices : 0;
        return Math.min(TokenCounts.MAX, TokenCounts.ofBytes(size) + output);
    }

    /** Servers differ on which of several values counts, so the largest does. */
    private void note(Field field, String value) {
        switch (field) {
            case MAXIMUM -> maximum = Math.max(maximum, TokenCounts.parse(value));
            case CHOICES -> choices = Math.max(choices, TokenCounts.parse(value));
        }
    }
}
