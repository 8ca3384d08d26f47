package dev.sluice.autoconfigure;

import dev.sluice.SluiceListener;
import dev.sluice.internal.config.plan.Planner;
import dev.sluice.internal.config.plan.RateOverrides;
import dev.sluice.internal.config.settings.Settings;
import dev.sluice.internal.engine.breaker.BreakerRegistry;
import dev.sluice.internal.entry.method.AnnotationValidator;
import dev.sluice.internal.ops.ListenerDispatcher;
import dev.sluice.internal.ops.OverrideSynchronizer;
import dev.sluice.internal.ops.RefusalLog;
import dev.sluice.internal.ops.SettingsReloader;
import dev.sluice.internal.store.SharedMap;
import dev.sluice.internal.store.SharedStore;
import dev.sluice.internal.store.Store;
import java.time.Duration;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;

/** Sets up background work: reloading settings, applying overrides, sharing breakers and logging refusals. */
@AutoConfiguration(after = SluiceAutoConfiguration.class)
@ConditionalOnBean(Planner.class)
public class SluiceControlAutoConfiguration {

    /** A shared breaker takes two ticks to spread: one to write an instance's vote, and one for others to read it. */
    private static final Duration TICK = Duration.ofMillis(200);

    @Bean
    SettingsReloader sluiceSettingsReloader(Planner planner, AnnotationValidator validator, Environment environment) {
        return new SettingsReloader(planner, () -> validator.checked(Settings.from(environment)));
    }

    @Bean
    OverrideSynchronizer sluiceSynchronizer(
            Store store, SharedMap sharedMap, RateOverrides overrides, BreakerRegistry breakers) {
        return new OverrideSynchronizer(
                sharedMap, store instanceof SharedStore shared ? shared::instances : () -> 1, overrides, breakers);
    }

    @Bean
    SmartLifecycle sluiceControlTask(
            OverrideSynchronizer synchronizer,
            Planner planner,
            BreakerRegistry breakers,
            ListenerDispatcher listeners,
            ObjectProvider<SluiceListener> applications) {
        RefusalLog refusals = new RefusalLog(planner, breakers, System::nanoTime);
        return new PeriodicTask(
                TICK,
                () -> {
                    listeners.setListeners(applications
                            .orderedStream()
                            .filter(listener -> listener != listeners)
                            .toList());
                    // An instance that starts during an incident must apply operators' overrides from its first call.
                    synchronizer.catchUp(Duration.ofSeconds(2));
                },
                () -> {
                    synchronizer.catchUp(TICK);
                    refusals.tick();
                });
    }
}
