package dev.sluice.autoconfigure;

import dev.sluice.internal.config.plan.PathSupport;
import dev.sluice.internal.config.plan.Planner;
import dev.sluice.internal.config.settings.PathStage;
import dev.sluice.internal.entry.http.RejectionResponses;
import dev.sluice.internal.entry.http.advice.ExceptionHandlerLookup;
import dev.sluice.internal.entry.http.webflux.ExchangeContextFilter;
import dev.sluice.internal.entry.http.webflux.WebFluxAdapter;
import dev.sluice.internal.entry.http.webflux.WebFluxCors;
import dev.sluice.internal.entry.http.webflux.WebFluxMethodRestriction;
import dev.sluice.internal.entry.http.webflux.WebFluxPathFilter;
import dev.sluice.internal.entry.http.webflux.WebFluxRouterFilter;
import dev.sluice.internal.entry.method.MethodRestriction;
import dev.sluice.internal.entry.method.RouterPostProcessor;
import dev.sluice.internal.entry.reactor.ReactivePipeline;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.http.server.reactive.HttpHandlerDecoratorFactory;
import org.springframework.util.ClassUtils;
import org.springframework.web.reactive.function.server.HandlerFunction;
import org.springframework.web.reactive.function.server.RouterFunction;
import org.springframework.web.reactive.function.server.ServerRequest;
import org.springframework.web.server.WebFilter;

/** Makes the WebFlux exchange available to expressions, and adds Sluice's headers to the response. */
@AutoConfiguration(after = SluiceWebAutoConfiguration.class)
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
@ConditionalOnBean(RejectionResponses.class)
public class SluiceWebFluxAutoConfiguration {

    @Bean
    WebFluxAdapter sluiceExchanges(Planner planner, RejectionResponses rejections, ApplicationContext context) {
        return new WebFluxAdapter(planner::settings, rejections, new ExceptionHandlerLookup(context));
    }

    @Bean
    MethodRestriction sluiceReactiveHandlers() {
        return new WebFluxMethodRestriction();
    }

    @Bean
    static PathSupport sluicePathSupport() {
        return PathSupport.REACTIVE;
    }

    @Bean
    WebFluxCors sluiceCors(ApplicationContext context) {
        return new WebFluxCors(context);
    }

    @Bean
    HttpHandlerDecoratorFactory sluiceResponseTracking(WebFluxAdapter exchanges) {
        return exchanges::tracking;
    }

    /** Exposes the exchange to guarded methods that the application's own filters call. */
    @Bean
    @Order(Ordered.HIGHEST_PRECEDENCE)
    WebFilter sluiceFirstWebFilter(
            WebFluxAdapter exchanges, Planner planner, ReactivePipeline pipeline, WebFluxCors cors) {
        return new ExchangeContextFilter(
                exchanges, new WebFluxPathFilter(PathStage.BEFORE_SECURITY, planner, pipeline, exchanges, cors));
    }

    /** Exposes the exchange again, since handlers must see the principal and headers that those filters added. */
    @Bean
    WebFilter sluiceLastWebFilter(
            WebFluxAdapter exchanges, Planner planner, ReactivePipeline pipeline, WebFluxCors cors) {
        return new ExchangeContextFilter(
                exchanges, new WebFluxPathFilter(PathStage.AFTER_SECURITY, planner, pipeline, exchanges, cors));
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(RouterFunction.class)
    static class Routers {

        @Bean
        static RouterPostProcessor<?> sluiceWebFluxRouters(ConfigurableListableBeanFactory beans) {
            return new RouterPostProcessor<>(
                    RouterFunction.class,
                    ClassUtils.getMethod(HandlerFunction.class, "handle", ServerRequest.class),
                    (routes, router) ->
                            new WebFluxRouterFilter(router, beans.getBean(RejectionResponses.class)).around(routes),
                    beans);
        }
    }
}
