package dev.sluice.autoconfigure;

import dev.sluice.SluiceListener;
import dev.sluice.aop.AnnotationAudit;
import dev.sluice.breaker.Breakers;
import dev.sluice.control.Listeners;
import dev.sluice.control.LiveSettings;
import dev.sluice.control.Obedience;
import dev.sluice.control.RefusalLog;
import dev.sluice.plan.Overrides;
import dev.sluice.plan.Planner;
import dev.sluice.settings.Settings;
import dev.sluice.store.Board;
import dev.sluice.store.SharedStore;
import dev.sluice.store.Store;
import java.time.Duration;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;

/** What runs beside the calls: changed settings, operators' orders, shared breakers and the log of refusals. */
@AutoConfiguration(after = SluiceAutoConfiguration.class)
@ConditionalOnBean(Planner.class)
public class SluiceControlAutoConfiguration {

    /** A shared breaker takes two of these to spread: one to post its vote, and one to read it. */
    private static final Duration TICK = Duration.ofMillis(200);

    @Bean
    LiveSettings sluiceLiveSettings(Planner planner, AnnotationAudit audit, Environment environment) {
        return new LiveSettings(planner, () -> audit.checked(Settings.from(environment)));
    }

    @Bean
    Obedience sluiceObedience(Store store, Board board, Overrides overrides, Breakers breakers) {
        return new Obedience(
                board, store instanceof SharedStore shared ? shared::instances : () -> 1, overrides, breakers);
    }

    @Bean
    SmartLifecycle sluiceTicker(
            Obedience obedience,
            Planner planner,
            Breakers breakers,
            Listeners listeners,
            ObjectProvider<SluiceListener> applications) {
        RefusalLog refusals = new RefusalLog(planner, breakers, System::nanoTime);
        return new Ticker(
                TICK,
                () -> {
                    listeners.tell(applications
                            .orderedStream()
                            .filter(listener -> listener != listeners)
                            .toList());
                    // An instance that starts during an incident obeys from its first call.
                    obedience.catchUp(Duration.ofSeconds(2));
                },
                () -> {
                    obedience.catchUp(TICK);
                    refusals.tick();
                });
    }
}
