package dev.sluice.autoconfigure;

import dev.sluice.internal.ops.SettingsReloader;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.cloud.context.environment.EnvironmentChangeEvent;
import org.springframework.cloud.context.scope.refresh.RefreshScopeRefreshedEvent;
import org.springframework.context.event.EventListener;

/** Applies changed properties when Spring Cloud announces them. */
@AutoConfiguration(after = SluiceControlAutoConfiguration.class)
@ConditionalOnClass(name = "org.springframework.cloud.context.environment.EnvironmentChangeEvent")
@ConditionalOnBean(SettingsReloader.class)
public class SluiceRefreshAutoConfiguration {

    private final SettingsReloader settings;

    SluiceRefreshAutoConfiguration(SettingsReloader settings) {
        this.settings = settings;
    }

    @EventListener(EnvironmentChangeEvent.class)
    void onEnvironmentChange() {
        settings.reload();
    }

    /** Resilience4j's registry is refresh-scoped, so a refresh drops Sluice's breakers from it. */
    @EventListener(RefreshScopeRefreshedEvent.class)
    void onScopeRefreshed() {
        settings.renewBreakers();
    }
}
