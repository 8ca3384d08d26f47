package dev.sluice.internal.entry.method;

import dev.sluice.internal.config.expression.ExpressionScope;
import dev.sluice.internal.config.plan.EntryPoint;
import dev.sluice.internal.config.plan.FallbackCauses;
import java.util.List;

/** A method of a bean that a test has mocked. Its fallback is not checked, since a mocked interface has none. */
record MockedEntryPoint(MethodEntryPoint original) implements EntryPoint {

    @Override
    public String name() {
        return original.name();
    }

    @Override
    public String identity() {
        return original.identity();
    }

    @Override
    public List<ExpressionScope.Variable> parameters() {
        return original.parameters();
    }

    @Override
    public String checkFallback(String fallback, FallbackCauses causes) {
        return fallback;
    }

    @Override
    public String toString() {
        return original.toString();
    }
}
