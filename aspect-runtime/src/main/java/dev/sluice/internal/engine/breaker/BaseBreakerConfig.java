package dev.sluice.internal.engine.breaker;

import io.github.resilience4j.circuitbreaker.CircuitBreakerConfig;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The configuration that Resilience4j would give a name. Sluice's own settings go on top of it, so whatever they do not
 * mention, such as predicates and back-off, stays as it is.
 *
 * @param hasNumbers whether the application gave it any number. If not, Sluice's defaults replace Resilience4j's.
 */
public record BaseBreakerConfig(CircuitBreakerConfig config, boolean hasNumbers) {

    private static final CircuitBreakerConfig DEFAULTS = CircuitBreakerConfig.ofDefaults();

    /** What the properties under {@code resilience4j.circuitbreaker} say of one name. Compared by value. */
    public interface Properties {

        Properties NONE = new Properties() {};

        /** The name as they spell it. */
        default @Nullable String name() {
            return null;
        }

        /** A built configuration cannot tell this of a number that equals its default. */
        default boolean hasNumbers() {
            return false;
        }

        default CircuitBreakerConfig applyTo(CircuitBreakerConfig base) {
            return base;
        }
    }

    /**
     * A registry's configuration is complete, since it includes customizers and code. So the properties are applied
     * only if it has no settings, as without a Boot binding, or if it is older than they are.
     */
    static BaseBreakerConfig of(CircuitBreakerConfig registered, Properties properties, boolean propertiesAreNewer) {
        boolean complete = !propertiesAreNewer && hasSettings(registered);
        return new BaseBreakerConfig(
                complete ? registered : properties.applyTo(registered),
                changesNumbers(registered) || properties.hasNumbers());
    }

    /** Whether its numbers or predicates differ from Resilience4j's defaults. */
    static boolean hasSettings(CircuitBreakerConfig config) {
        BaseBreakerConfig own = new BaseBreakerConfig(config, changesNumbers(config));
        return own.hasNumbers || own.recorded() != null || own.ignored() != null || own.failedResults() != null;
    }

    /** The only exceptions that are failures; null if that is not configured. */
    public @Nullable Predicate<Throwable> recorded() {
        return configured(CircuitBreakerConfig::getRecordExceptionPredicate);
    }

    public @Nullable Predicate<Throwable> ignored() {
        return configured(CircuitBreakerConfig::getIgnoreExceptionPredicate);
    }

    public @Nullable Predicate<Object> failedResults() {
        return configured(CircuitBreakerConfig::getRecordResultPredicate);
    }

    private <T> @Nullable T configured(Function<CircuitBreakerConfig, T> getter) {
        T value = getter.apply(config);
        return value.equals(getter.apply(DEFAULTS)) ? null : value;
    }

    private static boolean changesNumbers(CircuitBreakerConfig config) {
        return !numbers(config).equals(numbers(DEFAULTS));
    }

    private static List<Object> numbers(CircuitBreakerConfig config) {
        return List.of(
                config.getFailureRateThreshold(),
                config.getSlidingWindowType(),
                config.getSlidingWindowSize(),
                config.getMinimumNumberOfCalls(),
                config.getPermittedNumberOfCallsInHalfOpenState(),
                config.getSlowCallDurationThreshold(),
                config.getSlowCallRateThreshold(),
                config.getWaitIntervalFunctionInOpenState().apply(1),
                // A back-off can start from the default wait.
                config.getWaitIntervalFunctionInOpenState().apply(2));
    }
}
