package dev.sluice.internal.config.expression;

import dev.sluice.internal.engine.Outcome;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A request as expressions see it after the call. */
final class EndedRequest extends RequestViewDecorator {

    private final Outcome outcome;

    private EndedRequest(RequestView request, Outcome outcome) {
        super(request);
        this.outcome = outcome;
    }

    /** The call, with {@code #result} and {@code #exception} after its first {@code parameters} arguments. */
    static Call of(Call call, int parameters, Outcome outcome) {
        @Nullable Object[] variables = Arrays.copyOf(call.arguments(), parameters + 2);
        variables[parameters] = outcome.result();
        variables[parameters + 1] = outcome.exception();
        return new Call(variables, new EndedRequest(call.request().liveIfPossible(), outcome));
    }

    @Override
    public int status() {
        return outcome.status();
    }

    /** A returned response comes first, since it may not have been written yet, or may be another server's. */
    @Override
    public @Nullable String get(Part part, String name) {
        String own = part != Part.RESPONSE_HEADER
                ? null
                : ResponseTypes.header(outcome.exception() != null ? outcome.exception() : outcome.result(), name);
        return own != null ? own : super.get(part, name);
    }
}
