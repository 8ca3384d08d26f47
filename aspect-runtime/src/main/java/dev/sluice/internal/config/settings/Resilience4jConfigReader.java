package dev.sluice.internal.config.settings;

import dev.sluice.internal.engine.breaker.BaseBreakerConfig;
import io.github.resilience4j.circuitbreaker.CircuitBreaker.State;
import io.github.resilience4j.circuitbreaker.CircuitBreakerConfig;
import io.github.resilience4j.circuitbreaker.CircuitBreakerConfig.SlidingWindowType;
import io.github.resilience4j.core.IntervalFunction;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Applies one breaker's Resilience4j properties to a CircuitBreakerConfig, as Resilience4j's Boot starter would. */
public record Resilience4jConfigReader(
        Source source, @Nullable ClassLoader loader) implements BaseBreakerConfig.Properties {

    private static final String SPELLING = "spelling";

    private static final Set<String> NUMBERS = Set.of(
            "failure-rate-threshold",
            "sliding-window-type",
            "sliding-window-size",
            "ring-buffer-size-in-closed-state",
            "minimum-number-of-calls",
            "slow-call-duration-threshold",
            "slow-call-rate-threshold",
            "wait-duration-in-open-state",
            "permitted-number-of-calls-in-half-open-state",
            "ring-buffer-size-in-half-open-state");

    private static final List<Attribute<?>> SUPPLIED_WITH_ANY_NUMBER = List.of(
            BreakerProperties.FAILURE_RATE,
            BreakerProperties.WINDOW,
            BreakerProperties.MINIMUM_CALLS,
            BreakerProperties.OPEN_FOR,
            BreakerProperties.HALF_OPEN_CALLS);

    /** Replaces a class that is not on the class path, since an empty list would record every exception. */
    private static final class NeverThrownException extends Exception {
        private static final long serialVersionUID = 1L;
    }

    /** Also sets the Sluice attributes that the keys supply, so that the endpoint can show where they came from. */
    static Source of(String block, String spelling, Map<String, String> keys) {
        Map<String, String> values = new HashMap<>(keys);
        values.put(SPELLING, spelling);
        if (NUMBERS.stream().anyMatch(keys::containsKey)) {
            SUPPLIED_WITH_ANY_NUMBER.forEach(attribute -> values.put(attribute.name(), ""));
        }
        values.compute(BreakerProperties.SLOW_CALL.name(), (name, none) -> keys.get("slow-call-duration-threshold"));
        values.compute(BreakerProperties.SLOW_CALL_RATE.name(), (name, none) -> keys.get("slow-call-rate-threshold"));
        return new Source(new Origin(Origin.Kind.RESILIENCE4J, block + " (or what it inherits)", ""), values);
    }

    /** The Resilience4j properties among a breaker's layers, or {@code NONE}. Throws if they are invalid. */
    public static BaseBreakerConfig.Properties in(SettingLayers layers, @Nullable ClassLoader loader) {
        BaseBreakerConfig.Properties properties = layers.sources().stream()
                .filter(Resilience4jConfigReader::isResilience4j)
                .<BaseBreakerConfig.Properties>map(source -> new Resilience4jConfigReader(source, loader))
                .findFirst()
                .orElse(NONE);
        var unused = properties.applyTo(CircuitBreakerConfig.ofDefaults());
        return properties;
    }

    public static SettingLayers excludedFrom(SettingLayers layers) {
        return new SettingLayers(layers.sources().stream()
                .filter(source -> !isResilience4j(source))
                .toList());
    }

    private static boolean isResilience4j(Source source) {
        return source.origin().kind() == Origin.Kind.RESILIENCE4J;
    }

    @Override
    public @Nullable String name() {
        return source.values().get(SPELLING);
    }

    @Override
    public boolean hasNumbers() {
        return NUMBERS.stream().anyMatch(source.values()::containsKey);
    }

    @Override
    public CircuitBreakerConfig applyTo(CircuitBreakerConfig base) {
        CircuitBreakerConfig.Builder to = CircuitBreakerConfig.from(base);
        set("failure-rate-threshold", Float::valueOf, to::failureRateThreshold);
        set(
                "ring-buffer-size-in-closed-state",
                Integer::valueOf,
                size -> to.slidingWindowSize(size).minimumNumberOfCalls(size));
        set("sliding-window-type", SlidingWindowType::valueOf, to::slidingWindowType);
        set("sliding-window-size", Integer::valueOf, to::slidingWindowSize);
        set("minimum-number-of-calls", Integer::valueOf, to::minimumNumberOfCalls);
        set("slow-call-duration-threshold", Duration::parse, to::slowCallDurationThreshold);
        set("slow-call-rate-threshold", Float::valueOf, to::slowCallRateThreshold);
        set("wait-duration-in-open-state", this::waits, to::waitIntervalFunctionInOpenState);
        set(
                "automatic-transition-from-open-to-half-open-enabled",
                Boolean::valueOf,
                to::automaticTransitionFromOpenToHalfOpenEnabled);
        set("ring-buffer-size-in-half-open-state", Integer::valueOf, to::permittedNumberOfCallsInHalfOpenState);
        set(
                "permitted-number-of-calls-in-half-open-state",
                Integer::valueOf,
                to::permittedNumberOfCallsInHalfOpenState);
        set("max-wait-duration-in-half-open-state", Duration::parse, to::maxWaitDurationInHalfOpenState);
        setState(to, "transition-to-state-after-wait-duration", "transitionToStateAfterWaitDuration", State.OPEN);
        setState(to, "initial-state", "initialState", State.CLOSED);
        set("record-result-predicate", this::predicate, to::recordResult);
        set(
                "record-exceptions",
                this::exceptions,
                types -> to.recordExceptions(types).recordException(null));
        set("record-failure-predicate", this::<Throwable>predicate, to::recordException);
        set(
                "ignore-exceptions",
                this::exceptions,
                types -> to.ignoreExceptions(types).ignoreException(null));
        set("ignore-exception-predicate", this::<Throwable>predicate, to::ignoreException);
        return to.build();
    }

    private <T> void set(String key, Function<String, T> reader, Function<T, CircuitBreakerConfig.Builder> setter) {
        try {
            var unused = get(key, reader).map(setter);
        } catch (RuntimeException e) {
            throw source.fault(key, e.getMessage());
        }
    }

    /** Uses reflection, since Sluice is compiled against a version of Resilience4j that lacks these setters. */
    private void setState(CircuitBreakerConfig.Builder to, String key, String setter, State usual) {
        set(key, text -> TextParser.choice(text, State.class), state -> {
            Method method = ClassUtils.getMethodIfAvailable(CircuitBreakerConfig.Builder.class, setter, State.class);
            if (method != null) {
                ReflectionUtils.invokeMethod(method, to, state);
            } else if (state != usual) {
                throw new IllegalArgumentException(
                        "this version of Resilience4j has no such setting; use 2.4, or remove it");
            }
            return to;
        });
    }

    private IntervalFunction waits(String text) {
        Duration first = Duration.parse(text);
        if (isOn("enable-exponential-backoff")) {
            double multiplier =
                    get("exponential-backoff-multiplier", Double::valueOf).orElse(IntervalFunction.DEFAULT_MULTIPLIER);
            return get("exponential-max-wait-duration-in-open-state", Duration::parse)
                    .map(longest -> IntervalFunction.ofExponentialBackoff(first, multiplier, longest))
                    .orElseGet(() -> IntervalFunction.ofExponentialBackoff(first, multiplier));
        }
        double spread =
                get("randomized-wait-factor", Double::valueOf).orElse(IntervalFunction.DEFAULT_RANDOMIZATION_FACTOR);
        long millis = first.toMillis();
        return isOn("enable-randomized-wait") ? IntervalFunction.ofRandomized(first, spread) : attempt -> millis;
    }

    @SuppressWarnings("unchecked")
    private Class<? extends Throwable>[] exceptions(String names) {
        return (Class<? extends Throwable>[]) TextParser.list(names, name -> name).stream()
                .map(name -> isOn("ignore-class-binding-exceptions") && !ClassUtils.isPresent(name, loader)
                        ? NeverThrownException.class
                        : load(name, Throwable.class))
                .toArray(Class<?>[]::new);
    }

    @SuppressWarnings("unchecked")
    private <T> Predicate<T> predicate(String name) {
        return BeanUtils.instantiateClass(load(name.strip(), Predicate.class));
    }

    private <T> Class<? extends T> load(String name, Class<T> kind) {
        if (!ClassUtils.isPresent(name, loader) || !kind.isAssignableFrom(ClassUtils.resolveClassName(name, loader))) {
            throw new IllegalArgumentException(name + " is no " + kind.getSimpleName() + " on the class path");
        }
        return ClassUtils.resolveClassName(name, loader).asSubclass(kind);
    }

    private boolean isOn(String key) {
        return get(key, Boolean::valueOf).orElse(false);
    }

    /** A blank value counts as unset; its only effect is to cancel an inherited value. */
    private <T> Optional<T> get(String key, Function<String, T> reader) {
        return Optional.ofNullable(source.values().get(key))
                .filter(text -> !text.isBlank())
                .map(reader);
    }
}
