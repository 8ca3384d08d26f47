package dev.sluice.webflux;

import dev.sluice.aop.MethodRule;
import dev.sluice.http.Rejections;
import dev.sluice.plan.Planner;
import dev.sluice.web.ExceptionHandlers;
import dev.sluice.web.SluiceWebAutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.http.server.reactive.HttpHandlerDecoratorFactory;
import org.springframework.web.server.WebFilter;

/** Lets expressions see the exchange, and its response get the headers. */
@AutoConfiguration(after = SluiceWebAutoConfiguration.class)
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
@ConditionalOnBean(Rejections.class)
public class SluiceWebFluxAutoConfiguration {

    @Bean
    Exchanges sluiceExchanges(Planner planner, Rejections rejections, ApplicationContext context) {
        return new Exchanges(planner::settings, rejections, new ExceptionHandlers(context));
    }

    @Bean
    MethodRule sluiceReactiveHandlers() {
        return new WebFluxMethodRule();
    }

    @Bean
    HttpHandlerDecoratorFactory sluiceExchangeWatching(Exchanges exchanges) {
        return exchanges::watching;
    }

    /** For guarded methods that the application's own filters call. */
    @Bean
    @Order(Ordered.HIGHEST_PRECEDENCE)
    WebFilter sluiceFirstWebFilter(Exchanges exchanges) {
        return new ExchangeFilter(exchanges);
    }

    /** For handlers, which must see the principal and headers that those filters added. */
    @Bean
    WebFilter sluiceLastWebFilter(Exchanges exchanges) {
        return new ExchangeFilter(exchanges);
    }
}
