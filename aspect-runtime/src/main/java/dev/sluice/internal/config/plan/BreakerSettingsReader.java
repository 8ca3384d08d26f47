package dev.sluice.internal.config.plan;

import static dev.sluice.internal.config.settings.BreakerProperties.CONSECUTIVE_FAILURES;
import static dev.sluice.internal.config.settings.BreakerProperties.FAILURE_RATE;
import static dev.sluice.internal.config.settings.BreakerProperties.HALF_OPEN_CALLS;
import static dev.sluice.internal.config.settings.BreakerProperties.MINIMUM_CALLS;
import static dev.sluice.internal.config.settings.BreakerProperties.OPEN_FOR;
import static dev.sluice.internal.config.settings.BreakerProperties.SLOW_CALL;
import static dev.sluice.internal.config.settings.BreakerProperties.SLOW_CALL_RATE;
import static dev.sluice.internal.config.settings.BreakerProperties.TRIPPING;
import static dev.sluice.internal.config.settings.BreakerProperties.WINDOW;

import dev.sluice.internal.config.settings.BreakerProperties;
import dev.sluice.internal.config.settings.Resilience4jConfigReader;
import dev.sluice.internal.config.settings.SettingLayers;
import dev.sluice.internal.config.settings.Source;
import dev.sluice.internal.engine.breaker.BreakerSettings;
import dev.sluice.internal.engine.breaker.BreakerSettings.Part;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads the attributes that all uses of a breaker share into a {@link BreakerSettings}. */
final class BreakerSettingsReader {

    private BreakerSettingsReader() {}

    static BreakerSettings of(SettingLayers all) {
        SettingLayers layers = Resilience4jConfigReader.excludedFrom(all);
        // The attributes that say when to open are never mixed: the strongest source that sets any supplies all.
        SettingLayers tripping = layers.downTo(TRIPPING);
        Optional<Integer> consecutive = tripping.get(CONSECUTIVE_FAILURES);
        Source source = tripping.sourceOf(CONSECUTIVE_FAILURES).orElse(Source.NONE);
        if (TRIPPING.stream().filter(source::sets).count() > 1) {
            throw source.fault(
                    CONSECUTIVE_FAILURES.name(),
                    "it replaces failure-rate, window and minimum-calls; keep either it or those");
        }
        // N consecutive failures are modelled as a window of N calls with a failure rate of 100%.
        BreakerSettings.Window window =
                tripping.get(WINDOW).orElse(new BreakerSettings.Window(consecutive.orElse(100), false));
        return new BreakerSettings(
                consecutive.isPresent() ? 100 : tripping.get(FAILURE_RATE).orElse(50f),
                window,
                consecutive.orElseGet(() -> minimumCalls(tripping, window)),
                layers.get(OPEN_FOR).orElse(Duration.ofSeconds(10)),
                consecutive.isPresent()
                        ? tripping.get(HALF_OPEN_CALLS).orElse(1)
                        : layers.get(HALF_OPEN_CALLS).orElse(5),
                layers.get(SLOW_CALL).orElse(BreakerSettings.NEVER_SLOW),
                layers.get(SLOW_CALL_RATE).orElse(50f),
                concurrency(layers),
                quorum(layers),
                unstated(layers, all));
    }

    private static int minimumCalls(SettingLayers tripping, BreakerSettings.Window window) {
        int most = window.seconds() ? Integer.MAX_VALUE : window.size();
        int calls = tripping.get(MINIMUM_CALLS).orElse(Math.min(10, most));
        if (calls > most) {
            throw tripping.sourceOf(MINIMUM_CALLS)
                    .orElseThrow()
                    .fault(
                            MINIMUM_CALLS.name(),
                            "a window of " + most + " calls never holds that many; write " + most
                                    + " or less, or window = \"" + calls + "\"");
        }
        return calls;
    }

    private static Set<Part> unstated(SettingLayers own, SettingLayers all) {
        Set<Part> parts = EnumSet.noneOf(Part.class);
        if (TRIPPING.stream().allMatch(attribute -> own.sourceOf(attribute).isEmpty())) {
            parts.add(Part.TRIPPING);
        }
        if (own.get(OPEN_FOR).isEmpty()) {
            parts.add(Part.OPEN_FOR);
        }
        if (own.get(HALF_OPEN_CALLS).isEmpty()
                && own.downTo(TRIPPING).get(CONSECUTIVE_FAILURES).isEmpty()) {
            parts.add(Part.HALF_OPEN_CALLS);
        }
        if (own.get(SLOW_CALL).isEmpty()) {
            parts.add(Part.SLOW_CALL);
        }
        // With Sluice's slow-call, Sluice's default slow-call-rate applies, unless Resilience4j's properties set one.
        if (own.get(SLOW_CALL_RATE).isEmpty()
                && (own.get(SLOW_CALL).isEmpty() || all.sourceOf(SLOW_CALL_RATE).isPresent())) {
            parts.add(Part.SLOW_CALL_RATE);
        }
        return parts;
    }

    private static BreakerSettings.@Nullable Concurrency concurrency(SettingLayers layers) {
        boolean adaptive = layers.get(BreakerProperties.ADAPTIVE).orElse(false);
        Optional<Integer> max = layers.get(BreakerProperties.MAX_CONCURRENT);
        return adaptive || max.isPresent() ? new BreakerSettings.Concurrency(max.orElse(1000), adaptive) : null;
    }

    private static int quorum(SettingLayers layers) {
        return layers.get(BreakerProperties.SHARED).orElse(false)
                ? layers.get(BreakerProperties.QUORUM).orElse(2)
                : 0;
    }
}
