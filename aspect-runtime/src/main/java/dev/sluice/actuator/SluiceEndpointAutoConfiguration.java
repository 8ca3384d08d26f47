package dev.sluice.actuator;

import dev.sluice.aop.CallAdmitter;
import dev.sluice.autoconfigure.SluiceControlAutoConfiguration;
import dev.sluice.breaker.Breakers;
import dev.sluice.control.Desk;
import dev.sluice.control.LiveSettings;
import dev.sluice.control.Obedience;
import dev.sluice.control.Overview;
import dev.sluice.plan.Planner;
import dev.sluice.store.Board;
import dev.sluice.store.Store;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;

/** Provides the endpoint. Whether it is exposed is up to the actuator's own properties. */
@AutoConfiguration(after = SluiceControlAutoConfiguration.class)
@ConditionalOnClass(name = "org.springframework.boot.actuate.endpoint.web.annotation.WebEndpoint")
@ConditionalOnBean(Obedience.class)
public class SluiceEndpointAutoConfiguration {

    @Bean
    SluiceEndpoint sluiceEndpoint(
            Planner planner,
            CallAdmitter admitter,
            Board board,
            Obedience obedience,
            Store store,
            Breakers breakers,
            LiveSettings settings) {
        Desk desk = new Desk(planner, admitter, board, obedience);
        return new SluiceEndpoint(desk, () -> Overview.of(desk, store, breakers, settings));
    }
}
