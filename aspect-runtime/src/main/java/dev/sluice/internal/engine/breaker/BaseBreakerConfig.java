package dev.sluice.internal.engine.breaker;

import io.github.resilience4j.circuitbreaker.CircuitBreakerConfig;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The configuration that Resilience4j would give a breaker name. Sluice's own settings are applied on top, so whatever
 * they do not mention, such as predicates and back-off, is kept.
 *
 * @param hasNumbers whether the application set any threshold, window or wait. If not, Sluice's defaults apply.
 */
public record BaseBreakerConfig(CircuitBreakerConfig config, boolean hasNumbers) {

    private static final CircuitBreakerConfig DEFAULTS = CircuitBreakerConfig.ofDefaults();

    /** The properties under {@code resilience4j.circuitbreaker} for one name. Must be comparable with equals. */
    public interface Properties {

        Properties NONE = new Properties() {};

        /** The breaker's name as the properties spell it, which can differ from Sluice's spelling. */
        default @Nullable String name() {
            return null;
        }

        /** Whether the properties set any number. A built configuration cannot show one that equals its default. */
        default boolean hasNumbers() {
            return false;
        }

        default CircuitBreakerConfig applyTo(CircuitBreakerConfig base) {
            return base;
        }
    }

    /**
     * A registered configuration already includes the properties, customizers and code. So the properties are applied
     * only if it has no settings (as without Resilience4j's Boot starter), or if they have changed since.
     */
    static BaseBreakerConfig of(CircuitBreakerConfig registered, Properties properties, boolean propertiesAreNewer) {
        boolean complete = !propertiesAreNewer && hasSettings(registered);
        return new BaseBreakerConfig(
                complete ? registered : properties.applyTo(registered),
                changesNumbers(registered) || properties.hasNumbers());
    }

    static boolean hasSettings(CircuitBreakerConfig config) {
        BaseBreakerConfig own = new BaseBreakerConfig(config, changesNumbers(config));
        return own.hasNumbers || own.recorded() != null || own.ignored() != null || own.failedResults() != null;
    }

    /** Matches the only exceptions that are failures; null if that is not configured. */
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
                // The second wait too, since a back-off's first wait may equal the default.
                config.getWaitIntervalFunctionInOpenState().apply(2));
    }
}
