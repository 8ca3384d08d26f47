package dev.sluice.internal.config.settings;

import io.github.resilience4j.circuitbreaker.CircuitBreakerConfig.SlidingWindowType;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;

/**
 * The application's {@code resilience4j.circuitbreaker} properties, which are a breaker's weakest source.
 * {@code backends} is an older name for {@code instances}.
 */
public record Resilience4jProperties(
        @Nullable Map<String, Block> configs,
        @Nullable Map<String, Block> instances,
        @Nullable Map<String, Block> backends) {

    static final String PREFIX = "resilience4j.circuitbreaker";

    /** A block that sets a key of this map does not inherit the keys listed for it. */
    private static final Map<String, List<String>> DISCARDS = Map.of(
            "record-exceptions",
            List.of("record-failure-predicate"),
            "ignore-exceptions",
            List.of("ignore-exception-predicate"),
            "ring-buffer-size-in-closed-state",
            List.of("sliding-window-type", "sliding-window-size", "minimum-number-of-calls"),
            "ring-buffer-size-in-half-open-state",
            List.of("permitted-number-of-calls-in-half-open-state"),
            "wait-duration-in-open-state",
            List.of("enable-exponential-backoff", "enable-randomized-wait"));

    /** The keys of Resilience4j 1.7 to 2.4 that affect a breaker's decisions. */
    public record Block(
            @Nullable String baseConfig,
            @Nullable Float failureRateThreshold,
            @Nullable SlidingWindowType slidingWindowType,
            @Nullable Integer slidingWindowSize,
            @Nullable Integer ringBufferSizeInClosedState,
            @Nullable Integer minimumNumberOfCalls,
            @Nullable Duration slowCallDurationThreshold,
            @Nullable Float slowCallRateThreshold,
            @Nullable Duration waitDurationInOpenState,
            @Nullable Boolean enableExponentialBackoff,
            @Nullable Double exponentialBackoffMultiplier,
            @Nullable Duration exponentialMaxWaitDurationInOpenState,
            @Nullable Boolean enableRandomizedWait,
            @Nullable Double randomizedWaitFactor,
            @Nullable Boolean automaticTransitionFromOpenToHalfOpenEnabled,
            @Nullable Integer permittedNumberOfCallsInHalfOpenState,
            @Nullable Integer ringBufferSizeInHalfOpenState,
            @Nullable Duration maxWaitDurationInHalfOpenState,
            @Nullable String transitionToStateAfterWaitDuration,
            @Nullable String initialState,
            @Nullable Set<String> recordExceptions,
            @Nullable Set<String> ignoreExceptions,
            @Nullable String recordFailurePredicate,
            @Nullable String ignoreExceptionPredicate,
            @Nullable String recordResultPredicate,
            @Nullable Boolean ignoreClassBindingExceptions) {}

    public static Resilience4jProperties from(Environment environment) {
        return Binder.get(environment).bindOrCreate(PREFIX, Resilience4jProperties.class);
    }

    /** At most one source: the named instance merged key by key over its base configs, as in Resilience4j 2. */
    List<Source> sourcesFor(String name) {
        Optional<Map.Entry<String, Block>> instance = find(instances, name).or(() -> find(backends, name));
        Optional<Map.Entry<String, Block>> config = instance.flatMap(own -> baseOf(own.getValue()))
                .or(() -> find(configs, name))
                .or(() -> find(configs, "default"));
        List<Block> blocks = new ArrayList<>();
        instance.ifPresent(own -> blocks.add(own.getValue()));
        Stream.iterate(
                        config,
                        Optional::isPresent,
                        child -> baseOf(child.orElseThrow().getValue()))
                .limit(configs == null ? 0 : configs.size())
                .forEach(base -> blocks.add(base.orElseThrow().getValue()));
        Collections.reverse(blocks);

        Map<String, String> values = new HashMap<>();
        // Resilience4j applies this key of the default config to every breaker.
        find(configs, "default")
                .map(fallback -> fallback.getValue().ignoreClassBindingExceptions)
                .ifPresent(ignore -> values.put("ignore-class-binding-exceptions", ignore.toString()));
        for (Block block : blocks) {
            Map<String, String> own = Source.of(block, PREFIX).values();
            own.keySet().forEach(key -> DISCARDS.getOrDefault(key, List.of()).forEach(values::remove));
            values.putAll(own);
        }
        String kind = instance.isPresent() ? ".instances." : ".configs.";
        return instance.or(() -> config).map(Map.Entry::getKey).stream()
                .map(key -> Resilience4jConfigReader.of(PREFIX + kind + key, key, values))
                .toList();
    }

    private Optional<Map.Entry<String, Block>> baseOf(Block block) {
        return Optional.ofNullable(block.baseConfig).flatMap(base -> find(configs, base));
    }

    private static Optional<Map.Entry<String, Block>> find(@Nullable Map<String, Block> blocks, String name) {
        return Stream.ofNullable(blocks)
                .flatMap(map -> map.entrySet().stream())
                .filter(entry -> TextParser.canonical(entry.getKey()).equals(TextParser.canonical(name)))
                .findFirst();
    }
}
