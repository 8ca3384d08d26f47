package dev.sluice.internal.config.plan;

import dev.sluice.internal.config.expression.ExpressionScope;
import java.util.List;
import java.util.function.Predicate;

/** A guarded method, router function or gateway route. Its {@code toString} names it in error messages. */
public interface EntryPoint {

    /** The name for its unnamed limits and breaker. {@link RuleNaming} adds a suffix if the name clashes. */
    String name();

    /** Whether a bridge method leads here. The name is then suffixed like an overload's; stored usage depends on it. */
    default boolean hasBridgeMethod() {
        return false;
    }

    /** Unique among entry points, and the same on every instance. */
    String identity();

    List<ExpressionScope.Variable> parameters();

    /** False if calls here never have access to the request that they serve. */
    default boolean seesRequests() {
        return true;
    }

    default boolean canTimeOut() {
        return true;
    }

    /** Whether a call here is a whole request, which a retry or a forward can bring to the same limit again. */
    default boolean guardsRequests() {
        return false;
    }

    /** Whether a call here lasts until its response has been sent, so that the client can see it end before Sluice does. */
    default boolean sendsResponses() {
        return guardsRequests();
    }

    /** Whether a model's tokens can be counted here, from the bodies that pass. */
    default boolean seesTokens() {
        return false;
    }

    /** Throws if outcomes cannot be observed here. The watcher, such as "a breaker", is named in the message. */
    default void requireOutcome(String watcher) {}

    /** Returns the fallback, or throws {@link IllegalArgumentException} if it is not usable on this entry point. */
    String checkFallback(String fallback, FallbackCauses causes);

    /** Whether a fallback in {@code sluice.defaults} is meant for this entry point. */
    default boolean takesDefaultFallback() {
        return true;
    }

    /** Tests whether the fallback handles a type of exception. */
    default Predicate<Class<?>> handledByFallback(String fallback) {
        return type -> true;
    }
}
