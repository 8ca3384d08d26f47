package dev.sluice.webflux;

import dev.sluice.aop.MethodRule;
import dev.sluice.http.Rejections;
import dev.sluice.plan.Planner;
import dev.sluice.reactor.ResultType;
import dev.sluice.web.ExceptionHandlers;
import dev.sluice.web.SluiceWebAutoConfiguration;
import java.util.Optional;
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

    /** Any other handler would have to block an event loop, and could not see its request. */
    @Bean
    MethodRule sluiceReactiveHandlers() {
        return (method, handler) -> handler && !ResultType.isReactors(method)
                ? Optional.of("a guarded WebFlux handler must return Mono or Flux, not "
                        + method.getReturnType().getSimpleName())
                : Optional.empty();
    }

    @Bean
    HttpHandlerDecoratorFactory sluiceExchangeWatching(Exchanges exchanges) {
        return exchanges::watching;
    }

    /** For guarded methods that the application's own filters call. */
    @Bean
    @Order(Ordered.HIGHEST_PRECEDENCE)
    WebFilter sluiceFirstWebFilter(Exchanges exchanges) {
        return exchanges::expose;
    }

    /** For handlers, which must see the principal and headers that those filters added. */
    @Bean
    WebFilter sluiceLastWebFilter(Exchanges exchanges) {
        return exchanges::expose;
    }
}
