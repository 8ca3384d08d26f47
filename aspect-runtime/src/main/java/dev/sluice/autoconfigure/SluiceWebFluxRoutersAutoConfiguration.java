package dev.sluice.autoconfigure;

import dev.sluice.internal.entry.http.RejectionResponses;
import dev.sluice.internal.entry.http.webflux.WebFluxRouterFilter;
import dev.sluice.internal.entry.method.RouterPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.util.ClassUtils;
import org.springframework.web.reactive.function.server.HandlerFunction;
import org.springframework.web.reactive.function.server.RouterFunction;
import org.springframework.web.reactive.function.server.ServerRequest;

/** Enforces the annotations on the {@code RouterFunction} beans of WebFlux. */
@AutoConfiguration(after = SluiceWebAutoConfiguration.class)
@ConditionalOnClass(RouterFunction.class)
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
@ConditionalOnBean(RejectionResponses.class)
public class SluiceWebFluxRoutersAutoConfiguration {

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
