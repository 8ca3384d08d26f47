package dev.sluice.internal.config.plan;

import static dev.sluice.internal.config.settings.Attribute.ENABLED;
import static dev.sluice.internal.config.settings.Attribute.FALLBACK;
import static dev.sluice.internal.config.settings.LimitProperties.CONDITION;
import static dev.sluice.internal.config.settings.LimitProperties.COST;
import static dev.sluice.internal.config.settings.LimitProperties.KEY;
import static dev.sluice.internal.config.settings.LimitProperties.MAX_WAIT;
import static dev.sluice.internal.config.settings.LimitProperties.ON_MISSING_KEY;
import static dev.sluice.internal.config.settings.LimitProperties.SHADOW;
import static dev.sluice.internal.config.settings.LimitProperties.TIER;

import dev.sluice.internal.config.expression.Call;
import dev.sluice.internal.config.expression.ExpressionCompiler;
import dev.sluice.internal.config.expression.ExpressionScope;
import dev.sluice.internal.config.settings.Attribute;
import dev.sluice.internal.config.settings.BreakerProperties;
import dev.sluice.internal.config.settings.LimitProperties;
import dev.sluice.internal.config.settings.MisconfigurationException;
import dev.sluice.internal.config.settings.Resilience4jConfigReader;
import dev.sluice.internal.config.settings.SettingLayers;
import dev.sluice.internal.config.settings.Source;
import dev.sluice.internal.config.settings.TextParser;
import dev.sluice.internal.engine.Throwables;
import dev.sluice.internal.engine.breaker.BaseBreakerConfig;
import dev.sluice.internal.engine.breaker.Breaker;
import dev.sluice.internal.engine.breaker.BreakerRegistry;
import dev.sluice.internal.engine.breaker.BreakerSettings;
import dev.sluice.internal.engine.breaker.CircuitProtection;
import dev.sluice.internal.engine.breaker.FailureClassifier;
import dev.sluice.internal.engine.pipeline.Guard;
import dev.sluice.internal.engine.pipeline.Limit;
import dev.sluice.internal.engine.pipeline.LimitCounters;
import dev.sluice.internal.engine.pipeline.Tiers;
import dev.sluice.internal.store.Charge;
import dev.sluice.internal.store.KeyFormatter;
import dev.sluice.internal.store.Micros;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;
import org.springframework.util.ClassUtils;

/** Builds one entry point's {@link Guard} from the per-use attributes, such as expressions, waits and fallbacks. */
final class GuardBuilder {

    private static final BitSet SERVER_ERRORS = TextParser.statuses("5xx");

    private final EntryPoint entryPoint;
    private final ConfigurableBeanFactory beans;
    private final ExpressionCompiler trusted;
    private final ExpressionCompiler untrusted;
    private final List<Limit<Call>> limits = new ArrayList<>();
    private final Map<String, Optional<String>> keys = new HashMap<>();
    private int unnamed;
    private Function<BreakerRegistry, @Nullable CircuitProtection> protection = breakers -> null;

    GuardBuilder(EntryPoint entryPoint, ConfigurableBeanFactory beans) {
        this.entryPoint = entryPoint;
        this.beans = beans;
        this.trusted = new ExpressionCompiler(
                new ExpressionScope(entryPoint.parameters(), true), beans, beans.getBeanClassLoader());
        this.untrusted = new ExpressionCompiler(
                new ExpressionScope(entryPoint.parameters(), false), beans, beans.getBeanClassLoader());
    }

    /** The guard for a {@link dev.sluice.Limiter}, which gets key, cost and tier as arguments, not from expressions. */
    static Guard<LimiterCall> forLimiter(String name, Tiers tiers, LimitCounters counters, SettingLayers layers) {
        Limit.Terms<LimiterCall> terms = new Limit.Terms<>(
                call -> true,
                call -> "".equals(call.key()) ? "" : KeyFormatter.of(call.key()),
                call -> notNegative(call.cost(), name),
                call -> call.tier() == null ? Limit.Terms.NO_TIER : CompletableFuture.completedFuture(call.tier()),
                null);
        return Guard.of(limit(name, name, tiers, counters, terms, null, false, layers).stream()
                .toList());
    }

    private static long notNegative(long cost, String name) {
        if (cost < 0) {
            throw new IllegalArgumentException("The cost of a call to " + name + " is negative: " + cost);
        }
        return cost;
    }

    void limit(RuleUse use, PlannedLimit planned, SettingLayers layers) {
        Optional<String> earlier = keys.putIfAbsent(use.id(), layers.get(KEY));
        if (earlier == null) {
            String label = use.named()
                    ? URLEncoder.encode(use.name(), StandardCharsets.UTF_8)
                    : RuleNaming.numbered("default", unnamed++);
            Limit.Terms<Call> terms = new Limit.Terms<>(
                    condition(use.id(), layers),
                    expression(layers, KEY, ExpressionCompiler::key).orElse(call -> ""),
                    expression(layers, COST, ExpressionCompiler::cost).orElse(call -> 1),
                    expression(layers, TIER, ExpressionCompiler::tier).orElse(call -> Limit.Terms.NO_TIER),
                    expression(layers, LimitProperties.REFUND_IF, ExpressionCompiler::refundIf)
                            .map(refundIf -> new RefundCondition(refundIf, use.name() + " on " + entryPoint))
                            .orElse(null));
            requireRequest(use.source(), layers);
            if (terms.refundIf() != null) {
                entryPoint.requireOutcome("refundIf");
            }
            if (planned.tiers().hasSlots()) {
                entryPoint.requireOutcome("concurrent");
            }
            limit(
                            use.name(),
                            label,
                            planned.tiers(),
                            planned.counters(),
                            terms,
                            fallback(layers, FallbackCauses.OF_A_LIMIT),
                            true,
                            layers)
                    .ifPresent(limits::add);
        } else if (use.source().sets(KEY) && !earlier.equals(layers.get(KEY))) {
            throw new MisconfigurationException(
                    entryPoint.toString(),
                    "it has the limit " + use.name() + " twice, with different keys; give each its own name");
        }
    }

    private Predicate<Call> condition(String id, SettingLayers layers) {
        Predicate<Call> stated =
                expression(layers, CONDITION, ExpressionCompiler::condition).orElse(call -> true);
        return entryPoint.guardsRequests() ? call -> !call.request().hasPaid(id) && stated.test(call) : stated;
    }

    private static <C> Optional<Limit<C>> limit(
            String name,
            String label,
            Tiers tiers,
            LimitCounters counters,
            Limit.Terms<C> terms,
            @Nullable String fallback,
            boolean holdsSlots,
            SettingLayers layers) {
        Limit<C> limit = new Limit<>(
                name,
                label,
                tiers,
                counters,
                terms,
                layers.get(ON_MISSING_KEY).orElse(Limit.OnMissingKey.SHARED),
                layers.get(MAX_WAIT).map(Micros::of).orElse(tiers.plain().delaysCalls() ? Charge.UNBOUNDED_WAIT : 0),
                fallback,
                layers.get(SHADOW).orElse(false),
                holdsSlots);
        return layers.get(ENABLED).orElse(true) ? Optional.of(limit) : Optional.empty();
    }

    void breaker(String name, BreakerSettings settings, SettingLayers layers) {
        entryPoint.requireOutcome("a breaker");
        BaseBreakerConfig.Properties inherited = Resilience4jConfigReader.in(layers, beans.getBeanClassLoader());
        SettingLayers own = Resilience4jConfigReader.excludedFrom(layers);
        BitSet statuses = own.get(BreakerProperties.FAILURE_STATUSES).orElse(SERVER_ERRORS);
        List<Class<?>> recorded = exceptions(own, BreakerProperties.RECORD_EXCEPTIONS);
        List<Class<?>> ignored = exceptions(own, BreakerProperties.IGNORE_EXCEPTIONS);
        Duration timeout = read(layers, BreakerProperties.TIMEOUT, this::timeout)
                .filter(time -> entryPoint.canTimeOut())
                .orElse(null);
        String fallback = fallback(layers, FallbackCauses.OF_A_BREAKER);
        Predicate<Class<?>> fallbackHandles = fallback == null ? type -> false : entryPoint.handledByFallback(fallback);
        if (layers.get(ENABLED).orElse(true)) {
            protection = breakers -> {
                Breaker breaker = breakers.get(name, settings, inherited);
                BaseBreakerConfig baseConfig = breaker.baseConfig();
                FailureClassifier failures = new FailureClassifier(
                        statuses,
                        recorded.isEmpty() ? baseConfig.recorded() : anyOf(recorded),
                        ignored.isEmpty() ? baseConfig.ignored() : anyOf(ignored),
                        baseConfig.failedResults());
                return new CircuitProtection(breaker, failures, timeout, fallback, fallbackHandles);
            };
        }
    }

    private static Predicate<Throwable> anyOf(List<Class<?>> types) {
        return exception -> Throwables.unwrapped(exception)
                .anyMatch(layer -> types.stream().anyMatch(type -> type.isInstance(layer)));
    }

    Guard<Call> build(BreakerRegistry breakers) {
        return new Guard<>(
                List.copyOf(limits), protection.apply(breakers), trusted.readsUser() || untrusted.readsUser());
    }

    /** A blocking method cannot time out: a timeout from sluice.defaults is ignored, and any other is an error. */
    private Duration timeout(Source source, Duration timeout) {
        if (!entryPoint.canTimeOut() && !source.isDefaults()) {
            throw new IllegalArgumentException(
                    "a blocking method cannot be cancelled; use slowCall, or return a Mono or a CompletionStage");
        }
        return timeout;
    }

    private @Nullable String fallback(SettingLayers layers, FallbackCauses causes) {
        return read(layers, FALLBACK, (source, text) -> entryPoint.checkFallback(text, causes))
                .orElse(null);
    }

    private List<Class<?>> exceptions(SettingLayers layers, Attribute<List<String>> attribute) {
        return read(
                        layers,
                        attribute,
                        (source, names) ->
                                names.stream().<Class<?>>map(this::exception).toList())
                .orElse(List.of());
    }

    private Class<?> exception(String name) {
        ClassLoader loader = beans.getBeanClassLoader();
        if (!ClassUtils.isPresent(name, loader)
                || !Throwable.class.isAssignableFrom(ClassUtils.resolveClassName(name, loader))) {
            throw new IllegalArgumentException(
                    name + " is no exception on the class path; write full names, such as java.io.IOException");
        }
        return ClassUtils.resolveClassName(name, loader);
    }

    /** Rejects an entry point's own expression that reads a request it cannot see. Properties may serve other uses. */
    private void requireRequest(Source own, SettingLayers layers) {
        for (Attribute<String> attribute : LimitProperties.ATTRIBUTES.expressions()) {
            if (!entryPoint.seesRequests()
                    && layers.sourceOf(attribute).filter(own::equals).isPresent()
                    && trusted.readsRequest(own.get(attribute).orElseThrow())) {
                throw own.fault(
                        attribute.name(),
                        "in WebFlux only a method that returns a Mono or a Flux, or suspends, sees the request;"
                                + " pass it the value as an argument, and write that with #");
            }
        }
    }

    private <T> Optional<T> expression(
            SettingLayers layers, Attribute<String> attribute, BiFunction<ExpressionCompiler, String, T> parser) {
        return read(
                layers,
                attribute,
                (source, text) -> parser.apply(source.origin().isTrusted() ? trusted : untrusted, text));
    }

    /** Adds the entry point to the reader's error, since a property can suit one entry point and not another. */
    private <V, T> Optional<T> read(SettingLayers layers, Attribute<V> attribute, BiFunction<Source, V, T> reader) {
        return layers.sourceOf(attribute).map(source -> {
            try {
                return reader.apply(source, source.get(attribute).orElseThrow());
            } catch (IllegalArgumentException e) {
                String where = source.origin().element().equals(entryPoint.toString()) ? "" : "on " + entryPoint + ", ";
                throw source.fault(attribute.name(), where + e.getMessage());
            }
        });
    }
}
