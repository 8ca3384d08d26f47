package dev.sluice.settings;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;

/** What an application already says under {@code resilience4j.circuitbreaker}, as the weakest source for a breaker. */
public record Resilience4jProperties(
        @Nullable Map<String, Block> configs, @Nullable Map<String, Block> instances) {

    private static final String PREFIX = "resilience4j.circuitbreaker";

    /** The keys that have a counterpart in Sluice. A built configuration could not tell set from unset. */
    public record Block(
            @Nullable String baseConfig,
            @Nullable Float failureRateThreshold,
            @Nullable String slidingWindowType,
            @Nullable Integer slidingWindowSize,
            @Nullable Integer minimumNumberOfCalls,
            @Nullable Duration slowCallDurationThreshold,
            @Nullable Float slowCallRateThreshold,
            @Nullable Duration waitDurationInOpenState,
            @Nullable Integer permittedNumberOfCallsInHalfOpenState,
            @Nullable List<String> recordExceptions,
            @Nullable List<String> ignoreExceptions) {}

    public static Resilience4jProperties from(Environment environment) {
        return Binder.get(environment).bindOrCreate(PREFIX, Resilience4jProperties.class);
    }

    /** One source, in which an instance inherits key by key, as it does in Resilience4j. */
    List<Source> sourcesFor(String name) {
        List<Block> blocks = new ArrayList<>();
        Block block = find(instances, name);
        String place = PREFIX + (block != null ? ".instances." + name : ".configs.default") + " (in Sluice's terms)";
        while (block != null && !blocks.contains(block)) {
            blocks.add(block);
            block = block.baseConfig == null ? null : find(configs, block.baseConfig);
        }
        Optional.ofNullable(find(configs, "default")).ifPresent(blocks::add);

        Map<String, String> values = new HashMap<>();
        BiConsumer<Attribute<?>, Optional<?>> put =
                (attribute, value) -> value.ifPresent(set -> values.put(attribute.name(), set.toString()));
        boolean seconds = first(blocks, Block::slidingWindowType)
                .filter(type -> Text.canonical(type).equals("timebased"))
                .isPresent();
        Optional<Integer> size = first(blocks, Block::slidingWindowSize)
                .or(() -> Optional.of(100).filter(any -> seconds));
        int most = seconds ? Integer.MAX_VALUE : size.orElse(100);
        put.accept(BreakerAttributes.WINDOW, size.map(number -> number + (seconds ? "s" : "")));
        put.accept(
                BreakerAttributes.MINIMUM_CALLS,
                first(blocks, Block::minimumNumberOfCalls).map(calls -> Math.min(calls, most)));
        put.accept(BreakerAttributes.FAILURE_RATE, first(blocks, Block::failureRateThreshold));
        put.accept(BreakerAttributes.SLOW_CALL, first(blocks, Block::slowCallDurationThreshold));
        put.accept(BreakerAttributes.SLOW_CALL_RATE, first(blocks, Block::slowCallRateThreshold));
        put.accept(BreakerAttributes.OPEN_FOR, first(blocks, Block::waitDurationInOpenState));
        put.accept(BreakerAttributes.HALF_OPEN_CALLS, first(blocks, Block::permittedNumberOfCallsInHalfOpenState));
        put.accept(
                BreakerAttributes.RECORD_EXCEPTIONS,
                first(blocks, Block::recordExceptions).filter(names -> !names.isEmpty()));
        put.accept(
                BreakerAttributes.IGNORE_EXCEPTIONS,
                first(blocks, Block::ignoreExceptions).filter(names -> !names.isEmpty()));
        return List.of(new Source(place, values, true));
    }

    private static <T> Optional<T> first(List<Block> blocks, Function<Block, @Nullable T> key) {
        return blocks.stream().map(key).filter(Objects::nonNull).findFirst();
    }

    private static @Nullable Block find(@Nullable Map<String, Block> blocks, String name) {
        return Stream.ofNullable(blocks)
                .flatMap(map -> map.entrySet().stream())
                .filter(entry -> Text.canonical(entry.getKey()).equals(Text.canonical(name)))
                .map(Map.Entry::getValue)
                .findFirst()
                .orElse(null);
    }
}
