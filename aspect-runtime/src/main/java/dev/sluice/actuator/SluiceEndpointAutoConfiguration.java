package dev.sluice.actuator;

import dev.sluice.Limiters;
import dev.sluice.autoconfigure.SluiceControlAutoConfiguration;
import dev.sluice.autoconfigure.SluiceLimitersAutoConfiguration;
import dev.sluice.breaker.Breakers;
import dev.sluice.control.LiveSettings;
import dev.sluice.control.Obedience;
import dev.sluice.control.Operator;
import dev.sluice.control.Overview;
import dev.sluice.plan.Planner;
import dev.sluice.store.Board;
import dev.sluice.store.Store;
import org.springframework.boot.actuate.endpoint.web.annotation.WebEndpoint;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;

/** Provides the endpoint. Whether it is exposed is up to the actuator's own properties. */
@AutoConfiguration(after = {SluiceControlAutoConfiguration.class, SluiceLimitersAutoConfiguration.class})
@ConditionalOnClass(WebEndpoint.class)
@ConditionalOnBean(Obedience.class)
public class SluiceEndpointAutoConfiguration {

    @Bean
    SluiceEndpoint sluiceEndpoint(
            Planner planner,
            Limiters limiters,
            Board board,
            Obedience obedience,
            Store store,
            Breakers breakers,
            LiveSettings settings) {
        Operator.Desk desk = new Operator.Desk(planner, limiters, board, obedience);
        return new SluiceEndpoint(desk, () -> Overview.of(desk, store, breakers, settings));
    }
}
