package dev.sluice.autoconfigure;

import dev.sluice.internal.config.plan.Planner;
import dev.sluice.internal.engine.breaker.BreakerRegistry;
import dev.sluice.internal.entry.CallAdmitter;
import dev.sluice.internal.ops.OverrideSynchronizer;
import dev.sluice.internal.ops.RuleLookup;
import dev.sluice.internal.ops.SettingsReloader;
import dev.sluice.internal.ops.StatusReport;
import dev.sluice.internal.ops.actuator.SluiceEndpoint;
import dev.sluice.internal.store.SharedMap;
import dev.sluice.internal.store.Store;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;

/** Provides the actuator endpoint. The actuator's own properties decide whether it is exposed. */
@AutoConfiguration(after = SluiceControlAutoConfiguration.class)
@ConditionalOnClass(name = "org.springframework.boot.actuate.endpoint.web.annotation.WebEndpoint")
@ConditionalOnBean(OverrideSynchronizer.class)
public class SluiceEndpointAutoConfiguration {

    @Bean
    SluiceEndpoint sluiceEndpoint(
            Planner planner,
            CallAdmitter admitter,
            SharedMap sharedMap,
            OverrideSynchronizer synchronizer,
            Store store,
            BreakerRegistry breakers,
            SettingsReloader settings) {
        RuleLookup rules = new RuleLookup(planner, admitter, sharedMap, synchronizer);
        return new SluiceEndpoint(rules, () -> StatusReport.of(rules, store, breakers, settings));
    }
}
