package dev.sluice.aop;

import dev.sluice.expression.Scope;
import dev.sluice.plan.Causes;
import dev.sluice.plan.Place;
import java.util.List;

/** A method of a bean that a test has replaced. It is never guarded, and a mock of an interface has no fallbacks. */
record MockedPlace(MethodPlace original) implements Place {

    @Override
    public String name() {
        return original.name();
    }

    @Override
    public String identity() {
        return original.identity();
    }

    @Override
    public List<Scope.Variable> parameters() {
        return original.parameters();
    }

    @Override
    public String checkFallback(String fallback, Causes causes) {
        return fallback;
    }

    @Override
    public String toString() {
        return original.toString();
    }
}
