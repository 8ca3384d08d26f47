package dev.sluice.internal.config.expression;

import dev.sluice.internal.engine.pipeline.Guard;
import java.util.Collections;
import java.util.Set;

/** The names that an expression reads: those of {@link ExpressionRoot}, and variables with their {@code #}. */
public record Inputs(Set<String> names) {

    static final Inputs NONE = new Inputs(Set.of());
    static final String TOKEN_ESTIMATE = "tokens.estimate";
    static final String TOKEN_USAGE = "tokens.usage";

    private static final Set<String> OF_USER = Set.of("user", "claim", "hasRole");
    private static final Set<String> OF_OUTCOME =
            Set.of("status", "responseHeader", "#result", "#exception", TOKEN_USAGE);

    public boolean user() {
        return !Collections.disjoint(names, OF_USER);
    }

    public boolean outcome() {
        return !Collections.disjoint(names, OF_OUTCOME);
    }

    public boolean request() {
        return names.stream().anyMatch(name -> !name.startsWith("#") && !OF_OUTCOME.contains(name));
    }

    Guard.Needs needs() {
        // An estimate of the usage starts from the request's size.
        return new Guard.Needs(
                user(), names.contains(TOKEN_ESTIMATE) || names.contains(TOKEN_USAGE), names.contains(TOKEN_USAGE));
    }
}
