package dev.sluice.internal.config.plan;

import static dev.sluice.internal.config.settings.Attribute.ENABLED;
import static dev.sluice.internal.config.settings.LimitProperties.KEY;

import dev.sluice.internal.config.expression.Call;
import dev.sluice.internal.config.settings.Attribute;
import dev.sluice.internal.config.settings.BreakerProperties;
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
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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

    private final LimitBuilder limitBuilder;
    private final List<Limit<Call>> limits = new ArrayList<>();
    private final Map<String, Optional<String>> keys = new HashMap<>();
    private int unnamed;
    private Function<BreakerRegistry, @Nullable CircuitProtection> protection = breakers -> null;

    GuardBuilder(EntryPoint entryPoint, ConfigurableBeanFactory beans) {
        this.entryPoint = entryPoint;
        this.beans = beans;
        this.limitBuilder = new LimitBuilder(entryPoint, beans);
    }

    void limit(RuleUse use, PlannedLimit planned, SettingLayers layers) {
        Optional<String> earlier = keys.putIfAbsent(use.id(), layers.get(KEY));
        if (earlier == null) {
            String label = use.named()
                    ? URLEncoder.encode(use.name(), StandardCharsets.UTF_8)
                    : RuleNaming.numbered("default", unnamed++);
            limitBuilder.build(use, label, planned, layers).ifPresent(limits::add);
        } else if (use.source().sets(KEY) && !earlier.equals(layers.get(KEY))) {
            throw new MisconfigurationException(
                    entryPoint.toString(),
                    "it has the limit " + use.name() + " twice, with different keys; give each its own name");
        }
    }

    void breaker(String name, BreakerSettings settings, SettingLayers layers) {
        entryPoint.requireOutcome("a breaker");
        BaseBreakerConfig.Properties inherited = Resilience4jConfigReader.in(layers, beans.getBeanClassLoader());
        SettingLayers own = Resilience4jConfigReader.excludedFrom(layers);
        BitSet statuses = own.get(BreakerProperties.FAILURE_STATUSES).orElse(SERVER_ERRORS);
        List<Class<?>> recorded = exceptions(own, BreakerProperties.RECORD_EXCEPTIONS);
        List<Class<?>> ignored = exceptions(own, BreakerProperties.IGNORE_EXCEPTIONS);
        Duration timeout = new UseSettings(entryPoint, layers)
                .read(BreakerProperties.TIMEOUT, this::timeout)
                .filter(time -> entryPoint.canTimeOut())
                .orElse(null);
        String fallback = new UseSettings(entryPoint, layers).fallback(FallbackCauses.OF_A_BREAKER);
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
        return new Guard<>(List.copyOf(limits), protection.apply(breakers), limitBuilder.needs());
    }

    /** A blocking method cannot time out: a timeout from sluice.defaults is ignored, and any other is an error. */
    private Duration timeout(Source source, Duration timeout) {
        if (!entryPoint.canTimeOut() && !source.isDefaults()) {
            throw new IllegalArgumentException(
                    entryPoint.guardsRequests()
                            ? "a servlet request cannot be cancelled; use slow-call"
                            : "a blocking method cannot be cancelled; use slowCall, or return a Mono or a CompletionStage");
        }
        return timeout;
    }

    private List<Class<?>> exceptions(SettingLayers layers, Attribute<List<String>> attribute) {
        return new UseSettings(entryPoint, layers)
                .read(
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
}
