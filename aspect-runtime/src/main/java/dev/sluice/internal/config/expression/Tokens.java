package dev.sluice.internal.config.expression;

import org.jspecify.annotations.Nullable;

/** The tokens of one call to a language model: {@code tokens} in expressions. Public so that SpEL can compile them. */
public interface Tokens {

    /** A generous guess from the request: its size, plus the output that it asks for. */
    long getEstimate();

    /** As the response reported it, or else estimated. Null, as are the next two, if no response has arrived. */
    @Nullable
    Long getInput();

    @Nullable
    Long getOutput();

    @Nullable
    Long getTotal();

    /** Whether the three figures are the upstream's final word. If not, a call costs at least its reservation. */
    boolean isFinal();
}
