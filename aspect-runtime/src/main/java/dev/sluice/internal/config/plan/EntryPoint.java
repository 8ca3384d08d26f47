package dev.sluice.internal.config.plan;

import dev.sluice.internal.config.expression.ExpressionScope;
import java.util.List;
import java.util.function.Predicate;

/** A method or a route, as far as a plan needs to know it. Its text names it in messages. */
public interface EntryPoint {

    /** What its unnamed limits and breaker are called, unless that clashes with another's. */
    String name();

    /** Whether it has a bridge method, which clashes with its name as an overload does. Stored usage goes by that name. */
    default boolean isBridged() {
        return false;
    }

    /** Tells it from every other place, in the same way on each instance. */
    String identity();

    List<ExpressionScope.Variable> parameters();

    /** False if its calls can never know the request that they serve. */
    default boolean seesRequests() {
        return true;
    }

    /** Whether a call can be cancelled. */
    default boolean canTimeOut() {
        return true;
    }

    /** Throws if how calls end cannot be seen here.
     *
     * @param watcher what needs to see it */
    default void requireOutcome(String watcher) {}

    /** Returns the fallback, or throws {@link IllegalArgumentException} if it cannot answer calls here. */
    String checkFallback(String fallback, FallbackCauses causes);

    /** The types of exception that a fallback answers. */
    default Predicate<Class<?>> causesAnswered(String fallback) {
        return type -> true;
    }
}
